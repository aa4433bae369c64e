import { useState } from 'preact/hooks';
import { call, pathOf, useAction } from '../common/api.js';
import { formatWhen, hasRepository, shortCommit } from '../common/format.js';
import { html } from '../common/html.js';
import { isActive, Problem, State } from '../common/parts.js';

export function Heading({ build, tasks, flowPath, earlierFlowPaths, connected, onChange }) {
  const action = useAction();
  const send = (verb, body = {}) =>
    action.run(() => call(pathOf('builds', build.buildId, verb), body).then(onChange));
  const Control = isActive(build.status) ? Cancel : canResume(build, tasks) && Resume;

  return html`
    <div class="heading">
      <h1>${build.title}</h1>
      <${State} state=${build.status} />
      ${!connected && html`<${State} state="warning" label="reconnecting" />`}
      <div class="actions">
        ${Control && html`<${Control} build=${build} busy=${action.busy} send=${send} />`}
      </div>
    </div>
    <ul class="facts">
      ${hasRepository(build) && html`<li><code>${build.branch}</code> at <code>${shortCommit(build.headCommit)}</code></li>`}
      <li>${hasRepository(build) ? build.repo : 'no repository'}</li>
      <li title=${build.createdAt}>started ${formatWhen(build.createdAt)}</li>
      <li><a href=${`/api${pathOf('builds', build.buildId)}`} title="The record as JSON" data-leaves>${build.buildId}</a></li>
      ${flowPath && html`<li><a href=${flowPath} data-leaves>Flow in Bull Board</a></li>`}
      ${earlierFlowPaths.map((path, index) => html`<li><a href=${path} data-leaves>Earlier flow ${index + 1}</a></li>`)}
      ${
        /^https?:\/\//.test(build.pullRequestUrl) &&
        html`<li><a href=${build.pullRequestUrl} data-leaves>Pull request</a></li>`
      }
    </ul>
    <${Problem} error=${action.error} />
  `;
}

/** Where only stuck tasks are left, a resume would end at once. They need a retry. */
function canResume({ status, tasksFailed }, tasks) {
  const unfinished = tasks.some((task) => task.status === 'pending' || task.status === 'cancelled');
  return status !== 'completed' && (unfinished || tasksFailed === 0 || status === 'cancelled');
}

function Cancel({ busy, send }) {
  return html`
    <button disabled=${busy} title="What has landed is kept, and the build can be resumed"
      onClick=${() => send('cancel')}>Cancel</button>
  `;
}

function Resume({ build, busy, send }) {
  const [budget, setBudget] = useState('');
  function submit(event) {
    event.preventDefault();
    send('resume', budget ? { budget: Number(budget) } : {});
  }
  return html`
    <form class="actions" onSubmit=${submit}>
      ${
        build.budgetUsd !== null &&
        html`<input type="number" step="any" min="0" aria-label="New budget in US dollars"
          placeholder="New budget, $" value=${budget} onInput=${(event) => setBudget(event.target.value)} />`
      }
      <button class="primary" disabled=${busy}>Resume</button>
    </form>
  `;
}
