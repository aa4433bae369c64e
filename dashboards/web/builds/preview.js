import { useEffect, useState } from 'preact/hooks';
import { call } from '../common/api.js';
import { countOf } from '../common/format.js';
import { html } from '../common/html.js';
import { Notice, Problem, Section } from '../common/parts.js';

const TYPING_PAUSE_MS = 300;

/** How the server reads a spec. It is `stale` until the answer for the present text has come. */
export function usePlan(spec) {
  const [reading, setReading] = useState({ spec: '' });
  useEffect(() => {
    if (!spec.trim()) return setReading({ spec });
    let current = true;
    const timer = setTimeout(async () => {
      const result = await call('/plan', { spec }).then(
        (plan) => ({ plan }),
        (error) => ({ error }),
      );
      if (current) setReading({ spec, ...result });
    }, TYPING_PAUSE_MS);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [spec]);
  return { plan: reading.plan, error: reading.error, stale: reading.spec !== spec };
}

export function PlanPreview({ plan, error, stale }) {
  const kind =
    plan && html`<span class="muted">${plan.dialect}, ${countOf(plan.tasks.length, 'task')}</span>`;
  return html`
    <${Section} title="How it is read" tools=${kind}>
      <div class="preview" aria-busy=${stale}>
        <${Problem} error=${error} />
        ${!plan && !error && html`<p class="muted">Paste a spec to see its tasks before anything runs.</p>`}
        ${
          plan &&
          html`
            <h3>${plan.title}</h3>
            ${plan.warnings.map((text) => html`<${Notice} tone="warning" text=${text} />`)}
            <ol>${plan.tasks.map((task) => html`<${PlannedTask} task=${task} />`)}</ol>
          `
        }
      </div>
    <//>
  `;
}

function PlannedTask({ task }) {
  const remarks = [
    task.dependsOn.length > 0 && `after ${task.dependsOn.join(', ')}`,
    task.done && 'skipped: already ticked',
    task.kind === 'manual' && 'skipped: needs a person',
    task.optional && 'optional',
  ];
  const commands = [...task.commands, ...task.checks.map(({ command }) => command)];
  return html`
    <li>
      <span class="task-id">${task.id}</span>
      <div>
        <strong>${task.title}</strong> <span class="muted">${remarks.filter(Boolean).join(' · ')}</span>
        ${task.files.map(({ action, path }) => html`<code><b>${action?.toLowerCase() ?? 'file'}</b> ${path}</code>`)}
        ${commands.map((command) => html`<code><b>run</b> ${command}</code>`)}
      </div>
    </li>
  `;
}
