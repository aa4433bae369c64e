import { useMemo } from 'preact/hooks';
import type { BuildSummary } from '../../../core/builds/build.ts';
import { go, linkToTask, useTitle } from '../common/address.ts';
import { countToLand, isActive } from '../common/format.ts';
import { Stale } from '../common/health.tsx';
import { useKeys } from '../common/keys.ts';
import { Empty, Notice, Pending } from '../common/parts.tsx';
import { Graph } from '../graph/graph.tsx';
import { TaskPanel } from '../task/panel.tsx';
import { Agents } from './agents.tsx';
import { Concerns } from './concerns.tsx';
import { Filter, filterTasks } from './filter.tsx';
import { Heading } from './heading.tsx';
import { Overview } from './overview.tsx';
import { useProgress } from './progress.ts';
import { Outcome, RedChecks, WholeChange } from './result.tsx';
import { Timeline } from './timeline.tsx';
import { Train } from './train.tsx';
import { Waiting } from './waiting.tsx';

export function BuildPage({ buildId, query }: { buildId: string; query: URLSearchParams }) {
  const { progress, error, refresh, result, connected, feed } = useProgress(buildId);
  const selected = query.get('task') || null;
  const choice = { show: query.get('show') ?? '', find: query.get('find') ?? '' };
  const critical = useMemo(() => new Set(progress?.criticalPath), [progress]);
  const shown = useMemo(
    () => filterTasks(progress?.tasks ?? [], critical, choice),
    [progress, choice.show, choice.find],
  );
  useTitle(progress ? describe(progress.build) : 'Build');

  function step(by: number) {
    const at = shown.findIndex(({ taskId }) => taskId === selected);
    const next = shown[at < 0 ? 0 : at + by];
    if (next) go(linkToTask(next.taskId), { replace: true });
  }
  useKeys({ j: () => step(1), k: () => step(-1), Escape: () => selected !== null && go(linkToTask()) });

  if (error?.status === 404) {
    return (
      <main>
        <Empty title="There is no such build">
          <p>It may have been pruned, or belong to another store.</p>
          <a href="/">Show all builds</a>
        </Empty>
      </main>
    );
  }
  if (!progress)
    return (
      <main>
        <Pending error={error} />
      </main>
    );

  const { build, tasks, holders } = progress;
  const active = isActive(build.status);
  const drawn = { shown, critical, selected };
  return (
    <div class="with-panel">
      <main>
        <Heading progress={progress} result={result.data} connected={connected} refresh={refresh} />
        <Stale error={error} />
        <Notice tone="failed" text={!active && build.error} />
        {!active && result.data && <RedChecks {...result.data} />}
        <Overview progress={progress} selected={selected} />
        <Waiting {...progress} />
        <div class="columns">
          {!active && <Outcome progress={progress} result={result} />}
          <Concerns concerns={progress.concerns} />
        </div>
        {!active && result.data?.hasChanges && <WholeChange buildId={buildId} />}
        {active && holders && <Agents build={build} tasks={tasks} {...holders} />}
        {active && <Train {...progress} />}
        <Filter tasks={tasks} critical={critical} {...choice} />
        <Graph {...drawn} tasks={tasks} choice={JSON.stringify(choice)} />
        <Timeline {...drawn} build={build} />
      </main>
      {selected !== null && (
        <TaskPanel key={selected} taskId={selected} progress={progress} feed={feed} onChange={refresh} />
      )}
    </div>
  );
}

/** The tab shows how far the build is. */
function describe(build: BuildSummary): string {
  const { status, title, tasksCompleted } = build;
  return `${isActive(status) ? `${tasksCompleted}/${countToLand(build)}` : status} · ${title}`;
}
