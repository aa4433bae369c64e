import { shortCommit } from '../../../core/base/figures.ts';
import type { Progress } from '../../shapes/progress.ts';
import { linkToTask } from '../common/address.ts';
import { Section } from '../common/parts.tsx';

const LABELS = { queued: 'waits to be checked', checking: 'checking', checked: 'waits its turn' };

export function Train({ train, tasks, pushedCommit, awaitsSquash }: Progress) {
  const titleOf = new Map(tasks.map(({ taskId, title }) => [taskId, title]));
  const onBranch = pushedCommit ? ['Branch tip', shortCommit(pushedCommit)] : ['Base', 'no branch yet'];
  const [tip, where] = awaitsSquash ? ['Landed so far', 'to be squashed'] : onBranch;
  return (
    <Section
      title="Train"
      tools={
        <span class="muted">Each candidate is checked on top of those ahead, and they land in order.</span>
      }
    >
      <ol class="train">
        <li>
          <div class="node" data-state="completed">
            <span>{tip}</span>
            <small>{where}</small>
          </div>
        </li>
        {train.map(({ taskId, state }) => (
          <li key={taskId}>
            <a class="node" href={linkToTask(taskId)} data-state={state}>
              <span>
                <b>{taskId}</b> {titleOf.get(taskId)}
              </span>
              <small>{LABELS[state]}</small>
            </a>
          </li>
        ))}
        {train.length === 0 && <li class="muted">No candidate is waiting to land.</li>}
      </ol>
    </Section>
  );
}
