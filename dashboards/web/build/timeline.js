import { useState } from 'preact/hooks';
import { linkToTask } from '../common/address.js';
import { formatDuration } from '../common/format.js';
import { html } from '../common/html.js';
import { Section, State } from '../common/parts.js';
import { useElapsed } from './clock.js';

const FILTERS = {
  'All tasks': () => true,
  'Critical path': (task, critical) => critical.has(task.taskId),
  Running: ({ status }) => status === 'running',
  Retried: ({ attempts }) => attempts > 1,
  'Need you': ({ status }) => status === 'escalated' || status === 'failed',
};

const TICK_SECONDS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600];

export function Timeline({ build, tasks, criticalPath, selected }) {
  const [search, setSearch] = useState('');
  const [filter, setFilter] = useState('All tasks');
  const elapsed = Math.max(1, useElapsed(build));
  const critical = new Set(criticalPath);
  const matches = (task) =>
    `${task.taskId} ${task.title}`.toLowerCase().includes(search.trim().toLowerCase());
  const shown = tasks.filter((task) => FILTERS[filter](task, critical) && matches(task));
  const percent = (ms) => `${Math.min(100, (ms / elapsed) * 100)}%`;

  const span = ({ kind, start, end, failed }) => {
    const length = Math.max(0, (end ?? elapsed) - start);
    return html`<i data-kind=${failed ? 'failed' : kind} style=${{ left: percent(start), width: percent(length) }}
      title=${`${kind}, ${formatDuration(length)}${failed ? ', failed' : ''}`} />`;
  };
  const row = ({ taskId, title, state, spans }) => html`
    <a key=${taskId} class="lane" href=${linkToTask(taskId)} aria-current=${taskId === selected}>
      <span class="name" title=${title}>
        <span class="critical" title=${critical.has(taskId) ? 'On the critical path' : ''}>${critical.has(taskId) && '◆'}</span>
        <span class="task-id">${taskId}</span> ${title}
      </span>
      <${State} state=${state} />
      <span class="track">${spans.map(span)}</span>
    </a>
  `;
  const tools = html`
    <input type="search" placeholder="Find a task" aria-label="Find a task" value=${search}
      onInput=${(event) => setSearch(event.target.value)} />
    <select aria-label="Tasks to show" value=${filter} onChange=${(event) => setFilter(event.target.value)}>
      ${Object.keys(FILTERS).map((name) => html`<option>${name}</option>`)}
    </select>
  `;

  return html`
    <${Section} title="Timeline" tools=${tools}>
      <div class="timeline">
        <div class="lane axis" aria-hidden="true">
          <span class="track">
            ${placeTicks(elapsed).map((ms) => html`<span style=${{ left: percent(ms) }}>${ms ? formatDuration(ms) : 0}</span>`)}
          </span>
        </div>
        ${shown.length > 0 ? shown.map(row) : html`<p class="muted">No task matches.</p>`}
      </div>
      <ul class="legend">
        ${['generate', 'wait', 'check', 'failed'].map((kind) => html`<li><i data-kind=${kind} />${kind}</li>`)}
        <li><span class="critical">◆</span>critical path</li>
        <li class="keys"><kbd>j</kbd><kbd>k</kbd> step through tasks <kbd>/</kbd> find <kbd>Esc</kbd> close</li>
      </ul>
    <//>
  `;
}

/** Up to five round times, none so near the end that its label would be cut. */
function placeTicks(totalMs) {
  const days = Math.ceil(totalMs / 5 / 86_400_000);
  const step = (TICK_SECONDS.find((seconds) => seconds * 5000 >= totalMs) ?? days * 86_400) * 1000;
  return [0, 1, 2, 3, 4].map((index) => index * step).filter((ms) => ms < totalMs * 0.88);
}
