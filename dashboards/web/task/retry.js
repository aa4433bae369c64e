import { useState } from 'preact/hooks';
import { call, useAction } from '../common/api.js';
import { html } from '../common/html.js';
import { Notice, Problem, Words } from '../common/parts.js';

/** Why a task did not land, and for one that is stuck, a way to try again. */
export function Retry({ task: { status, error, escalation }, path, onChange }) {
  const [hint, setHint] = useState('');
  const action = useAction();
  if (status !== 'escalated' && status !== 'failed') return html`<${Notice} tone=${status} text=${error} />`;

  function submit(event) {
    event.preventDefault();
    action.run(() => call(`${path}/retry`, { hint }).then(onChange));
  }
  const failure = ({ attempt, message }) => html`<li>Attempt ${attempt}: <${Words} text=${message} /></li>`;
  return html`
    <form class="notice retry" data-state=${status} onSubmit=${submit}>
      ${
        escalation
          ? html`
            <strong>Escalated: <${Words} text=${escalation.trigger} /></strong>
            <ul>${escalation.errors.map(failure)}</ul>
            <p><${Words} text=${escalation.advice} /></p>
          `
          : html`<p><${Words} text=${error ?? 'The task failed.'} /></p>`
      }
      <label class="field">
        Hint for the next attempt
        <textarea rows="2" placeholder="What should the model know? Optional." value=${hint}
          onInput=${(event) => setHint(event.target.value)} />
      </label>
      <${Problem} error=${action.error} />
      <button class="primary" disabled=${action.busy}>Retry</button>
    </form>
  `;
}
