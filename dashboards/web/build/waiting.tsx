import { plural } from '../../../core/base/figures.ts';
import type { Outline, Progress } from '../../shapes/progress.ts';
import { linkToTask } from '../common/address.ts';
import { isActive, isStuck } from '../common/format.ts';
import { Fold, Notice, Words } from '../common/parts.tsx';

const NAMED_TASKS = 5;

/** In words: what holds the build up, what needs a person, and what is under way. */
export function Waiting({
  build: { status, warnings },
  waiting: { holdUps, work, isPaused },
  tasks,
}: Progress) {
  const stuck = tasks.filter((task) => isStuck(task.status));
  return (
    <>
      {holdUps.map((text) => (
        <Notice key={text} tone="warning" text={text} />
      ))}
      {isPaused && (
        <p>
          <a class="button" href="/queues" data-leaves>
            Open the queues
          </a>
        </p>
      )}
      {stuck.slice(0, NAMED_TASKS).map((task) => (
        <Stuck key={task.taskId} {...task} />
      ))}
      {stuck.length > NAMED_TASKS && (
        <p class="notice" data-state="escalated">
          <a href="?show=need-you">{stuck.length - NAMED_TASKS} more need you.</a>
        </p>
      )}
      <Notice tone="running" text={isActive(status) && (work.join(' ') || 'No task is under way.')} />
      {warnings.length > 0 && (
        <Fold
          class="notice"
          data-state="warning"
          open={warnings.join('').length < 400}
          summary={plural(warnings.length, 'warning')}
        >
          {warnings.map((text) => (
            <p key={text}>
              <Words text={text} />
            </p>
          ))}
        </Fold>
      )}
    </>
  );
}

function Stuck({ taskId, title, status, question }: Outline) {
  const href = linkToTask(taskId);
  return (
    <p class="notice" data-state={status}>
      {question ? (
        <>
          Task {taskId} asks: {question} <a href={href}>Answer it</a>
        </>
      ) : (
        <>
          Task {taskId} {status === 'failed' ? 'failed' : 'needs you'}: <a href={href}>{title}</a>
        </>
      )}
    </p>
  );
}
