import { useLayoutEffect } from 'preact/hooks';

/** Single-key shortcuts. Only Escape works while the user is typing. */
export function useKeys(actions) {
  useLayoutEffect(() => {
    function onKey(event) {
      const typing = event.target.closest('input, textarea, select');
      const action = actions[event.key];
      if (!action || event.metaKey || event.ctrlKey || event.altKey) return;
      if (typing && event.key !== 'Escape') return;
      event.preventDefault();
      action();
    }
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  });
}
