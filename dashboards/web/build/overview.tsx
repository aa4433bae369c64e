import { formatCost } from '../../../core/base/figures.ts';
import type { BuildSummary } from '../../../core/builds/build.ts';
import type { Outline, Progress, Span } from '../../shapes/progress.ts';
import { go, linkToTask } from '../common/address.ts';
import { countToLand, formatDuration, formatTokens } from '../common/format.ts';
import { Grades, Meter, memo, State, Tile } from '../common/parts.tsx';
import { useElapsed } from './clock.ts';
import { marksOf, toneOf } from './marks.tsx';

const STATUSES = [
  'completed',
  'running',
  'open',
  'pending',
  'escalated',
  'failed',
  'blocked',
  'skipped',
  'cancelled',
];
const NEAR_BUDGET = 0.8;

export function Overview({ progress, selected }: { progress: Progress; selected: string | null }) {
  const { build, tasks } = progress;
  const count = (status: string) =>
    tasks.filter((task) => (task.state === 'open' ? 'open' : task.status) === status).length;
  return (
    <div class="overview">
      <Tile title="Tasks landed" label="Progress">
        <p class="figure">
          <span>
            {build.tasksCompleted} <small>of {countToLand(build)}</small>
          </span>
          {STATUSES.map(
            (status) =>
              count(status) > 0 && <State key={status} state={status} label={`${count(status)} ${status}`} />,
          )}
        </p>
        <div class={tasks.length > 60 ? 'task-map many' : 'task-map'} aria-hidden="true">
          {tasks.map((task) => (
            <Square key={task.taskId} task={task} chosen={task.taskId === selected} />
          ))}
        </div>
        <Grades grades={build.grades} />
      </Tile>
      <Time {...progress} />
      <Spend {...build} />
    </div>
  );
}

/** For the pointer only. The timeline has a link for each. */
const Square = memo(({ task, chosen }: { task: Outline; chosen: boolean }) => (
  <i
    data-state={toneOf(task)}
    aria-current={chosen}
    aria-hidden="true"
    title={`${task.taskId}: ${task.title} (${marksOf(task)
      .map(({ label }) => label)
      .join(', ')})`}
    onClick={() => go(linkToTask(task.taskId))}
  />
));

function Time({ build, tasks, stoppedMs }: Progress) {
  const elapsed = useElapsed(build);
  const spans = tasks.flatMap((task) => task.spans);
  const total = (kind: Span['kind']) =>
    formatDuration(
      spans.reduce((sum, span) => sum + (span.kind === kind ? (span.end ?? elapsed) - span.start : 0), 0),
    );
  return (
    <Tile title="Time">
      <p class="figure">
        <span>
          {formatDuration(elapsed)}{' '}
          {stoppedMs >= 1000 && <small>{formatDuration(stoppedMs)} of it stopped</small>}
        </span>
      </p>
      <p class="muted">
        Over all tasks, {total('generate')} generating and {total('check')} checking
      </p>
    </Tile>
  );
}

function Spend({ costUsd, budgetUsd, usage, agent }: BuildSummary) {
  const spent = costUsd ?? 0;
  return (
    <Tile title="Spend">
      <p class="figure">
        <span>
          {formatCost(costUsd)}{' '}
          <small>{budgetUsd === null ? 'no budget' : `of ${formatCost(budgetUsd)}`}</small>
        </span>
      </p>
      {budgetUsd !== null && (
        <Meter
          parts={[[spent >= budgetUsd * NEAR_BUDGET ? 'warning' : 'running', spent]]}
          total={budgetUsd}
          label="Spend against budget"
        />
      )}
      <p class="muted">
        {formatTokens(usage)}
        {agent && `. What ${agent} spends is not counted.`}
      </p>
    </Tile>
  );
}
