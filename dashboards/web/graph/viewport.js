import { useLayoutEffect, useState } from 'preact/hooks';

/** A graph that would have to be smaller than this to fit starts at this scale, and scrolls. */
const READABLE = 0.7;
const LARGEST = 1.5;

/** Zooms and pans a scrolling frame. It follows the chosen node, and starts at the busy one. */
export function useViewport(frame, layout, chosen, busy) {
  const [view, setView] = useState({ scale: 1, centre: null });

  const centreOf = (node) => node && { x: node.x + node.width / 2, y: node.y + node.height / 2 };

  useLayoutEffect(() => {
    if (!layout) return;
    const scale = Math.min(1, Math.max(READABLE, frame.current.clientWidth / layout.width));
    setView({ scale, centre: centreOf(busy) });
  }, [layout]);

  useLayoutEffect(() => {
    if (chosen) setView(({ scale }) => ({ scale, centre: centreOf(chosen) }));
  }, [chosen]);

  useLayoutEffect(() => {
    const { scale, centre } = view;
    const { clientWidth, clientHeight } = frame.current;
    if (centre)
      frame.current.scrollTo(centre.x * scale - clientWidth / 2, centre.y * scale - clientHeight / 2);
  }, [view]);

  function findFittingScale() {
    const room = Number.parseFloat(getComputedStyle(frame.current).maxHeight);
    return Math.min(1, (frame.current.offsetWidth - 2) / layout.width, (room - 2) / layout.height);
  }

  return {
    scale: view.scale,
    fit: () => layout && setView({ scale: findFittingScale(), centre: null }),
    showBusy: () => setView({ scale: Math.max(READABLE, view.scale), centre: centreOf(busy) }),
    zoomBy(factor) {
      if (!layout) return;
      const { scrollLeft, scrollTop, clientWidth, clientHeight } = frame.current;
      const centre = {
        x: (scrollLeft + clientWidth / 2) / view.scale,
        y: (scrollTop + clientHeight / 2) / view.scale,
      };
      setView({ scale: Math.min(LARGEST, Math.max(findFittingScale(), view.scale * factor)), centre });
    },
    drag({ buttons, pointerType, target, movementX, movementY }) {
      const onScrollbar = target === frame.current;
      if (buttons === 1 && pointerType === 'mouse' && !onScrollbar)
        frame.current.scrollBy(-movementX, -movementY);
    },
  };
}
