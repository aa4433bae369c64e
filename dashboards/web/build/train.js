import { linkToTask } from '../common/address.js';
import { shortCommit } from '../common/format.js';
import { html } from '../common/html.js';
import { Section } from '../common/parts.js';

const LABELS = { queued: 'waits for a worker', checking: 'checking', checked: 'checked, waits its turn' };

export function Train({ build, train, tasks }) {
  const titleOf = new Map(tasks.map(({ taskId, title }) => [taskId, title]));
  const candidate = ({ taskId, commit, state }) => html`
    <li key=${taskId}>
      <a class="node" href=${linkToTask(taskId)} data-state=${state} title=${shortCommit(commit)}>
        <span><b>${taskId}</b> ${titleOf.get(taskId)}</span><small>${LABELS[state]}</small>
      </a>
    </li>
  `;
  const hint = html`<span class="muted">Each candidate is checked on top of those ahead, and they land in order.</span>`;
  return html`
    <${Section} title="Train" tools=${hint}>
      <ol class="train">
        <li><div class="node" data-state="completed"><span>Branch tip</span><small>${shortCommit(build.headCommit)}</small></div></li>
        ${train.map(candidate)}
        ${train.length === 0 && html`<li class="muted">No candidate is waiting to land.</li>`}
      </ol>
    <//>
  `;
}
