import { go, linkToBuild, useTitle } from '../common/address.js';
import { useResource } from '../common/api.js';
import { formatCost, formatDuration, formatWhen, hasRepository } from '../common/format.js';
import { html } from '../common/html.js';
import { useKeys } from '../common/keys.js';
import { BuildMeter, countToLand, Empty, Pending, Problem, State } from '../common/parts.js';

const PAGE_SIZE = 25;
const STATUSES = ['queued', 'running', 'completed', 'partial', 'failed', 'cancelled'];

export function BuildsPage({ query }) {
  const filter = { search: query.get('search') ?? '', status: query.get('status') ?? '' };
  const page = Math.max(1, Number.parseInt(query.get('page'), 10) || 1);
  const range = { limit: PAGE_SIZE, offset: (page - 1) * PAGE_SIZE };
  const { data, error } = useResource(`/builds${toQuery({ ...filter, ...range })}`, 2000);
  const narrow = (name) => (event) =>
    go(`/${toQuery({ ...filter, [name]: event.target.value })}`, { replace: true });
  useTitle('Builds');
  useKeys({ n: () => go('/new') });

  return html`
    <main>
      <div class="heading">
        <h1>Builds</h1>
        <input type="search" maxlength="200" placeholder="Title, branch or id" aria-label="Search the builds"
          value=${filter.search} onInput=${narrow('search')} />
        <select aria-label="Status" value=${filter.status} onChange=${narrow('status')}>
          <option value="">Any status</option>
          ${STATUSES.map((status) => html`<option value=${status}>${status}</option>`)}
        </select>
        <a class="button primary" href="/new">New build</a>
      </div>
      ${data ? html`<${Problem} error=${error} />` : html`<${Pending} error=${error} />`}
      ${data?.builds.length === 0 && html`<${NoBuilds} narrowed=${filter.search || filter.status || page > 1} />`}
      ${
        data?.builds.length > 0 &&
        html`<${Table} builds=${data.builds} /><${Pager} filter=${filter} page=${page} total=${data.total} />`
      }
    </main>
  `;
}

function Table({ builds }) {
  return html`
    <table class="card rows builds">
      <thead>
        <tr>
          <th>Build</th><th>Status</th><th>Progress</th><th>Started</th>
          <th class="number">Time</th><th class="number">Cost</th>
        </tr>
      </thead>
      <tbody>${builds.map((build) => html`<${Row} key=${build.buildId} build=${build} />`)}</tbody>
    </table>
  `;
}

function Row({ build }) {
  return html`
    <tr>
      <td class="name">
        <a href=${linkToBuild(build.buildId)}>${build.title}</a>
        <code class="muted">${hasRepository(build) ? build.branch : 'no repository'}</code>
      </td>
      <td><${State} state=${build.status} /></td>
      <td class="progress">
        <div><${BuildMeter} build=${build} /><span>${build.tasksCompleted} of ${countToLand(build)}</span></div>
      </td>
      <td class="muted" title=${build.createdAt}>${formatWhen(build.createdAt)}</td>
      <td class="number">${formatDuration(build.duration)}</td>
      <td class="number">${formatCost(build.costUsd)}</td>
    </tr>
  `;
}

function Pager({ filter, page, total }) {
  if (total <= PAGE_SIZE) return null;
  const last = Math.min(total, page * PAGE_SIZE);
  const link = (to, label) =>
    html`<a class="button" href=${`/${toQuery({ ...filter, page: to })}`}>${label}</a>`;
  return html`
    <nav class="pager" aria-label="More builds">
      <span class="muted">${(page - 1) * PAGE_SIZE + 1} to ${last} of ${total}</span>
      ${page > 1 && link(page - 1, 'Newer')}
      ${last < total && link(page + 1, 'Older')}
    </nav>
  `;
}

function NoBuilds({ narrowed }) {
  if (narrowed) return html`<${Empty} title="No build matches"><a href="/">Show all builds</a><//>`;
  return html`
    <${Empty} title="No builds yet">
      <p><a href="/new">Paste a spec</a> to start one, or send one from your repository:</p>
      <pre>specmill enqueue plan.md</pre>
    <//>
  `;
}

function toQuery(fields) {
  const given = Object.entries(fields).filter(([, value]) => value);
  return given.length > 0 ? `?${new URLSearchParams(given)}` : '';
}
