import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { formatCost, shortCommit } from '../../../core/base/figures.ts';
import type { Outline, Progress } from '../../shapes/progress.ts';
import type { TaskView } from '../../shapes/task.ts';
import type { Feed } from '../build/events.ts';
import { marksOf, TaskLink } from '../build/marks.tsx';
import { linkToTask } from '../common/address.ts';
import { pathOf, useResource } from '../common/api.ts';
import { hasRepository, isStuck } from '../common/format.ts';
import { Notice, Pending, State } from '../common/parts.tsx';
import { Attempt } from './attempt.tsx';
import { Retry } from './retry.tsx';

interface Props {
  taskId: string;
  progress: Progress;
  feed: Feed;
  onChange(): Promise<void>;
}

export function TaskPanel({ taskId, progress, feed, onChange }: Props) {
  const pathOfTask = (id: string) => pathOf('builds', progress.build.buildId, 'tasks', id);
  const path = pathOfTask(taskId);
  const outline = progress.tasks.find((task) => task.taskId === taskId);
  const { data: task, error, refresh } = useResource<TaskView>(path, outline?.status === 'running' && 3000);
  const panel = useRef<HTMLElement>(null);
  useEffect(() => void refresh(), [outline]);
  useLayoutEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    panel.current?.focus({ preventScroll: true });
    return () => opener?.focus({ preventScroll: true });
  }, []);

  return (
    <aside class="panel" aria-label={`Task ${taskId}`} tabIndex={-1} ref={panel}>
      <header>
        <h2>
          <span class="task-id">{taskId}</span> {outline?.title}
        </h2>
        <a class="button quiet" href={linkToTask()} aria-label="Close the task">
          ✕
        </a>
      </header>
      {task && outline ? (
        <>
          <Facts task={task} outline={outline} progress={progress} />
          {isStuck(task.status) ? (
            <Retry
              task={task}
              path={path}
              progress={progress}
              onChange={() => Promise.all([onChange(), refresh()])}
            />
          ) : (
            <Notice tone={task.status} text={task.error} />
          )}
          <details>
            <summary>As the spec words it</summary>
            <pre class="prose">{task.text || task.title}</pre>
          </details>
          {outline.rescuedBy !== null && (
            <Fix taskId={outline.rescuedBy} path={pathOfTask(outline.rescuedBy)} />
          )}
          <Attempts task={task} outline={outline} path={path} feed={progress.holders ? null : feed} />
        </>
      ) : (
        <Pending error={error} />
      )}
    </aside>
  );
}

function Facts({ task, outline, progress }: { task: TaskView; outline: Outline; progress: Progress }) {
  // Until it is squashed, or with no repository, a commit is in no place where the user could look it up.
  const commit = hasRepository(progress.build) && !progress.awaitsSquash && task.commit;
  const { dependsOn, unverified } = outline;
  return (
    <>
      <ul class="facts">
        <li class="marks">
          {marksOf(outline).map((mark) => (
            <State {...mark} />
          ))}
        </li>
        {commit && (
          <li>
            landed as <code>{shortCommit(commit)}</code>
            {task.verified && ', verified'}
          </li>
        )}
        {task.review === 'passed' && <li>review passed</li>}
        {task.attempts.length > 0 && <li>{formatCost(task.costUsd)}</li>}
        {dependsOn.length > 0 && (
          <li>
            after{' '}
            {dependsOn.map((id, index) => [
              index > 0 && ', ',
              <a key={id} href={linkToTask(id)}>
                {id}
              </a>,
            ])}
          </li>
        )}
      </ul>
      <Notice tone="completed" text={task.proof && `Fails without this change: ${task.proof}`} />
      {task.doubts.map((text) => (
        <Notice tone="warning" text={text} />
      ))}
      <Notice
        tone={unverified ? 'warning' : 'skipped'}
        text={task.note && `${unverified ? 'Unverified' : 'Note'}: ${task.note}`}
      />
      <Notice tone="running" text={task.hint && `Hint: ${task.hint}`} />
    </>
  );
}

/** The change that landed in a rescued task's place. */
function Fix({ taskId, path }: { taskId: string; path: string }) {
  const { data: fix, error } = useResource<TaskView>(path);
  const landed = fix?.attempts.findLast(({ state }) => state === 'landed');
  return (
    <section class="attempt" aria-label="The fix">
      <h3>
        Rescued by <TaskLink taskId={taskId} title={fix?.title} />
      </h3>
      {fix ? landed && <Attempt attempt={landed} path={path} /> : <Pending error={error} />}
      <h3>Its own attempts</h3>
    </section>
  );
}

/** It follows the latest attempt until the user picks one, or begins to read. */
function Attempts({
  task,
  outline,
  path,
  feed,
}: {
  task: TaskView;
  outline: Outline;
  path: string;
  feed: Feed | null;
}) {
  const [chosen, choose] = useState<number | null>(null);
  // An attempt keeps its state while its build is stopped, and while no agent holds it.
  const idle = (task.status !== 'running' && 'stopped') || (outline.state === 'open' && 'open');
  const attempts = task.attempts.map((each) => (idle && !each.endedAt ? { ...each, state: idle } : each));
  const shown = attempts.find(({ number }) => number === chosen) ?? attempts.at(-1);
  if (!shown) return <p class="muted">No attempt has been made.</p>;
  const stay = () => choose(shown.number);
  return (
    <>
      <div class="tabs">
        {attempts.map(({ number, state }) => (
          <button
            key={number}
            type="button"
            data-state={state}
            aria-pressed={number === shown.number}
            onClick={() => choose(number)}
          >
            Attempt {number}
          </button>
        ))}
      </div>
      <div onPointerDown={stay} onWheel={stay} onFocusIn={stay}>
        <Attempt
          key={shown.number}
          attempt={shown}
          path={path}
          live={feed !== null && shown.state === 'generating' && { feed, taskId: task.taskId }}
        />
      </div>
    </>
  );
}
