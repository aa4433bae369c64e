import { render } from 'preact';
import { BuildPage } from './build/page.js';
import { BuildsPage } from './builds/list.js';
import { NewBuildPage } from './builds/new.js';
import { useAddress } from './common/address.js';
import { html } from './common/html.js';
import { useKeys } from './common/keys.js';
import { ThemeButton } from './common/theme.js';
import { WorkersPage } from './workers/page.js';

render(html`<${App} />`, document.body);

function App() {
  const { pathname, searchParams } = useAddress();
  const [, page = '', id = ''] = pathname.split('/');
  const current = (...pages) => (pages.includes(page) ? 'page' : undefined);
  useKeys({ '/': () => document.querySelector('input[type=search]')?.focus() });

  return html`
    <header class="top">
      <a class="brand" href="/"><img src="/web/icon.svg" alt="" /><span>Specmill</span></a>
      <nav aria-label="Pages">
        <a href="/" aria-current=${current('', 'builds', 'new')}>Builds</a>
        <a href="/workers" aria-current=${current('workers')}>Workers and stats</a>
        <a href="/queues" data-leaves>Queues</a>
      </nav>
      <${ThemeButton} />
    </header>
    ${pickPage(page, decodeURIComponent(id), searchParams)}
  `;
}

function pickPage(page, id, query) {
  switch (page) {
    case 'builds':
      return html`<${BuildPage} key=${id} buildId=${id} taskId=${query.get('task')} />`;
    case 'new':
      return html`<${NewBuildPage} />`;
    case 'workers':
      return html`<${WorkersPage} />`;
    default:
      return html`<${BuildsPage} query=${query} />`;
  }
}
