import { useEffect, useState } from 'preact/hooks';
import { plural } from '../../../core/base/figures.ts';
import type { Preview } from '../../shapes/preview.ts';
import { call, type Fault } from '../common/api.ts';
import { memo, Notice, Section, State } from '../common/parts.tsx';
import { inPageWords } from '../common/wording.ts';
import { describeFault, type Form, textOf, toRequest } from './options.tsx';

const TYPING_PAUSE_MS = 300;

interface Reading {
  plan?: Preview;
  error?: Fault;
  /** The answer for the present form has not come. */
  stale: boolean;
}

/** How the server reads the spec, and which of its tasks the form chooses. */
export function usePlan(form: Form): Reading {
  const { spec, tag, only, skipOptional } = toRequest(form);
  const request = textOf(form, 'spec').trim() && JSON.stringify({ spec, tag, only, skipOptional });
  const [reading, setReading] = useState<Omit<Reading, 'stale'> & { request: string }>({ request: '' });
  useEffect(() => {
    if (!request) return setReading({ request });
    let current = true;
    const timer = setTimeout(async () => {
      const result = await call<Preview>('/plan', JSON.parse(request)).then(
        (plan) => ({ plan }),
        (error: Fault) => ({ error }),
      );
      if (current) setReading({ request, ...result });
    }, TYPING_PAUSE_MS);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [request]);
  return { plan: reading.plan, error: reading.error, stale: reading.request !== request };
}

export function PlanPreview({ plan, error, stale }: Reading) {
  const count =
    plan &&
    `${plan.skips.length > 0 ? `${plan.tasks.length - plan.skips.length} of ` : ''}${plural(plan.tasks.length, 'task')}`;
  return (
    <Section
      title="How it is read"
      tools={
        plan && (
          <span class="muted">
            {plan.dialect}, {count}
          </span>
        )
      }
    >
      <div class="preview" aria-busy={stale}>
        <Notice tone="failed" text={error && describeFault(error)} />
        {plan ? (
          <Tasks plan={plan} />
        ) : (
          !error && <p class="muted">Paste a spec to see its tasks before anything runs.</p>
        )}
      </div>
    </Section>
  );
}

const Tasks = memo(({ plan: { title, warnings, tasks, skips } }: { plan: Preview }) => {
  const reasons = new Map(skips.map(({ taskId, reason }) => [taskId, reason]));
  return (
    <>
      <h3>{title}</h3>
      {warnings.map((text) => (
        <Notice tone="warning" text={text} />
      ))}
      <ol>
        {tasks.map((task) => (
          <PlannedTask key={task.id} task={task} skip={reasons.get(task.id)} />
        ))}
      </ol>
    </>
  );
});

function PlannedTask({ task, skip }: { task: Preview['tasks'][number]; skip?: string }) {
  const remarks = [
    task.dependsOn.length > 0 && `after ${task.dependsOn.join(', ')}`,
    task.optional && 'optional',
  ];
  const commands = [...task.commands, ...task.checks.map(({ command }) => command)];
  return (
    <li>
      <span class="task-id">{task.id}</span>
      {skip ? (
        <div>
          <s class="muted">{task.title}</s> <State state="skipped" label={`skipped: ${inPageWords(skip)}`} />
        </div>
      ) : (
        <div>
          <strong>{task.title}</strong> <span class="muted">{remarks.filter(Boolean).join(' · ')}</span>
          {task.files.map(({ action, path }) => (
            <code>
              <b>{action?.toLowerCase() ?? 'file'}</b> {path}
            </code>
          ))}
          {commands.map((command) => (
            <code>
              <b>run</b> {command}
            </code>
          ))}
        </div>
      )}
    </li>
  );
}
