import { linkToTask } from '../common/address.js';
import { countOf } from '../common/format.js';
import { html } from '../common/html.js';
import { isActive, Notice, Words } from '../common/parts.js';

const NAMED_TASKS = 5;

/** In words: what holds the build up, what needs a person, and what is under way. */
export function Waiting({ build, waiting: { holdUps, work }, tasks }) {
  const stuck = tasks.filter(({ status }) => status === 'escalated' || status === 'failed');
  const unnamed = stuck.length - NAMED_TASKS;
  return html`
    ${holdUps.map((text) => html`<${Notice} tone="warning" text=${text} />`)}
    ${stuck.slice(0, NAMED_TASKS).map((task) => html`<${Stuck} key=${task.taskId} task=${task} />`)}
    ${unnamed > 0 && html`<${Notice} tone="escalated" text=${`The timeline has ${unnamed} more that need you.`} />`}
    ${isActive(build.status) && html`<${Notice} tone="running" text=${work.join(' ') || 'No task is under way.'} />`}
    ${
      build.warnings.length > 0 &&
      html`
        <details class="notice" data-state="warning" open=${build.warnings.join('').length < 400}>
          <summary>${countOf(build.warnings.length, 'warning')}</summary>
          ${build.warnings.map((text) => html`<p><${Words} text=${text} /></p>`)}
        </details>
      `
    }
  `;
}

function Stuck({ task: { taskId, title, status } }) {
  return html`
    <p class="notice" data-state=${status}>
      Task ${taskId} ${status === 'failed' ? 'failed' : 'needs you'}: <a href=${linkToTask(taskId)}>${title}</a>
    </p>
  `;
}
