import { plural } from '../../../core/base/figures.ts';
import type { Progress } from '../../shapes/progress.ts';
import { formatTime } from '../common/format.ts';
import { Section, State } from '../common/parts.tsx';
import { TaskLink } from './marks.tsx';

type Holders = NonNullable<Progress['holders']>;

const TONES = { held: 'running', expired: 'warning', submitted: 'checking' };
const NAMED_TASKS = 10;

/** Who holds what, and what is free, in a build whose tasks outside agents take. */
export function Agents({ build, tasks, claims, claimable }: Pick<Progress, 'build' | 'tasks'> & Holders) {
  const titleOf = new Map(tasks.map(({ taskId, title }) => [taskId, title]));
  const free = claimable.filter((id) => !claims.some(({ taskId }) => taskId === id));
  return (
    <Section
      title="Agents"
      tools={<span class="muted">{plural(claimable.length, 'task')} can be claimed.</span>}
    >
      <ul class="pods">
        {claims.map(({ taskId, agent, state, expiresAt, stepsDone, stepsTotal }) => (
          <li key={taskId}>
            <strong>{agent}</strong> <TaskLink taskId={taskId} title={titleOf.get(taskId)} />
            <div class="muted">
              <State
                state={TONES[state]}
                label={
                  { held: `held until ${formatTime(expiresAt)}`, expired: 'lease ran out', submitted: state }[
                    state
                  ]
                }
              />
              {stepsTotal > 0 && ` ${stepsDone} of ${plural(stepsTotal, 'step')} ticked`}
            </div>
          </li>
        ))}
        {free.slice(0, NAMED_TASKS).map((taskId) => (
          <li key={taskId}>
            <State state="open" label="free to claim" />{' '}
            <TaskLink taskId={taskId} title={titleOf.get(taskId)} />
          </li>
        ))}
        {claims.length === 0 && (
          <li class="muted">
            No agent holds a task.{' '}
            {build.agent ? `If no terminal is running ${build.agent} for it:` : 'Start one:'}
            <pre>
              specmill{' '}
              {build.agent ? `resume ${build.buildId}` : `task loop --build ${build.buildId} -- COMMAND`}
            </pre>
          </li>
        )}
      </ul>
    </Section>
  );
}
