import { useLayoutEffect, useState } from 'preact/hooks';
import { html } from './html.js';
import { recall, remember } from './storage.js';

const NEXT = { system: 'light', light: 'dark', dark: 'system' };
const SYMBOLS = { system: '◐', light: '○', dark: '●' };

export function ThemeButton() {
  const [theme, setTheme] = useState(() => recall('theme') ?? 'system');
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
    remember('theme', theme);
  }, [theme]);
  const label = `Theme: ${theme}`;
  return html`
    <button class="quiet" title=${label} aria-label=${label} onClick=${() => setTheme(NEXT[theme])}>
      ${SYMBOLS[theme]}
    </button>
  `;
}
