import { linkToTask } from '../common/address.js';
import { countOf } from '../common/format.js';
import { html } from '../common/html.js';
import { Section, State } from '../common/parts.js';

const TONES = { held: 'running', expired: 'warning', submitted: 'checking' };

/** Who holds what, in a build whose tasks outside agents take. */
export function Agents({ build, holders: { claims, claimable }, tasks }) {
  const titleOf = new Map(tasks.map(({ taskId, title }) => [taskId, title]));
  const row = (claim) => html`
    <li key=${claim.taskId}>
      <strong>${claim.agent}</strong>${' '}
      <a href=${linkToTask(claim.taskId)}>Task ${claim.taskId}: ${titleOf.get(claim.taskId)}</a>
      <div class="muted">
        <${State} state=${TONES[claim.state]} label=${describe(claim)} />
        ${claim.stepsTotal > 0 && ` ${claim.stepsDone} of ${countOf(claim.stepsTotal, 'step')} ticked`}
      </div>
    </li>
  `;
  const free = html`<span class="muted">${countOf(claimable.length, 'task')} can be claimed.</span>`;
  return html`
    <${Section} title="Agents" tools=${free}>
      <ul class="pods">
        ${claims.map(row)}
        ${
          claims.length === 0 &&
          html`<li class="muted">No agent holds a task. Start one: <pre>specmill task loop --build ${build.buildId} -- COMMAND</pre></li>`
        }
      </ul>
    <//>
  `;
}

function describe({ state, expiresAt }) {
  if (state === 'submitted') return 'submitted';
  return state === 'expired' ? 'lease ran out' : `held until ${new Date(expiresAt).toLocaleTimeString()}`;
}
