import { useEffect, useLayoutEffect, useState } from 'preact/hooks';

/** The page's URL. Links within the pages change it without a reload. */
export function useAddress() {
  const [href, setHref] = useState(location.href);
  useLayoutEffect(() => {
    addEventListener('popstate', () => setHref(location.href));
    addEventListener('click', followLink);
  }, []);
  return new URL(href);
}

export function go(path, { replace = false } = {}) {
  const { pathname } = location;
  history[replace ? 'replaceState' : 'pushState'](null, '', path);
  if (location.pathname !== pathname) scrollTo(0, 0);
  dispatchEvent(new PopStateEvent('popstate'));
}

export function useTitle(title) {
  useEffect(() => {
    document.title = `${title} · Specmill`;
  }, [title]);
}

export const linkToBuild = (buildId) => `/builds/${encodeURIComponent(buildId)}`;

/** Relative to a build's page. */
export const linkToTask = (taskId) => `?task=${encodeURIComponent(taskId)}`;

function followLink(event) {
  const link = event.target.closest('a[href]:not([data-leaves])');
  if (!link || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  go(link.getAttribute('href'));
}
