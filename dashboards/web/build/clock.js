import { useEffect, useMemo, useState } from 'preact/hooks';
import { isActive } from '../common/parts.js';

/** The build's duration, ticking on from the server's figure, since the two clocks may differ. */
export function useElapsed(build) {
  const active = isActive(build.status);
  const readAt = useMemo(() => performance.now(), [build]);
  const [, tick] = useState(0);
  useEffect(() => {
    if (!active) return;
    const timer = setInterval(() => document.hidden || tick(performance.now()), 1000);
    return () => clearInterval(timer);
  }, [active]);
  return build.duration + (active ? performance.now() - readAt : 0);
}
