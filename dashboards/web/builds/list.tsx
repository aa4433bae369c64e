import { formatCost } from '../../../core/base/figures.ts';
import type { BuildSummary } from '../../../core/builds/build.ts';
import { go, linkToBuild, narrow, useTitle } from '../common/address.ts';
import { useResource } from '../common/api.ts';
import { countToLand, formatDuration, formatWhen, hasRepository } from '../common/format.ts';
import { Stale } from '../common/health.tsx';
import { useKeys } from '../common/keys.ts';
import { Empty, Meter, Pending, State } from '../common/parts.tsx';

const PAGE_SIZE = 25;
const STATUSES = ['queued', 'running', 'completed', 'partial', 'failed', 'cancelled'];

export function BuildsPage({ query }: { query: URLSearchParams }) {
  const [search, status] = [query.get('search') ?? '', query.get('status') ?? ''];
  const page = Math.max(1, Number.parseInt(query.get('page') ?? '', 10) || 1);
  const asked = {
    search,
    ...(status && { status }),
    limit: `${PAGE_SIZE}`,
    offset: `${(page - 1) * PAGE_SIZE}`,
  };
  const { data, error } = useResource<{ builds: BuildSummary[]; total: number }>(
    `/builds?${new URLSearchParams(asked)}`,
    2000,
  );
  useTitle('Builds');
  useKeys({ n: () => go('/new') });

  return (
    <main>
      <div class="heading">
        <h1>Builds</h1>
        <input
          type="search"
          maxLength={200}
          placeholder="Title, branch, repo or id"
          aria-label="Search the builds"
          value={search}
          onInput={(event) => narrow({ search: event.currentTarget.value, page: '' })}
        />
        <select
          aria-label="Status"
          value={status}
          onChange={(event) => narrow({ status: event.currentTarget.value, page: '' })}
        >
          <option value="">Any status</option>
          {STATUSES.map((each) => (
            <option key={each} value={each}>
              {each}
            </option>
          ))}
        </select>
        <a class="button primary" href="/new">
          New build
        </a>
      </div>
      {data ? <Stale error={error} /> : <Pending error={error} />}
      {data &&
        (data.builds.length > 0 ? (
          <Table builds={data.builds} />
        ) : (
          <NoBuilds narrowed={Boolean(search || status) || page > 1} />
        ))}
      {data && data.builds.length > 0 && <Pager page={page} total={data.total} />}
    </main>
  );
}

function Table({ builds }: { builds: BuildSummary[] }) {
  return (
    <table class="card rows builds">
      <thead>
        <tr>
          <th>Build</th>
          <th>Status</th>
          <th>Progress</th>
          <th>Started</th>
          <th class="number">Time</th>
          <th class="number">Cost</th>
        </tr>
      </thead>
      <tbody>
        {builds.map((build) => (
          <Row key={build.buildId} {...build} />
        ))}
      </tbody>
    </table>
  );
}

function Row(build: BuildSummary) {
  const parts: [string, number][] = [
    ['completed', build.tasksCompleted],
    ['failed', build.tasksFailed],
  ];
  const branch = build.headCommit === build.baseCommit ? 'no commit' : build.branch;
  return (
    <tr>
      <td class="name">
        <a href={linkToBuild(build.buildId)}>{build.title}</a>
        <code class="muted">{hasRepository(build) ? `${branch} in ${build.repo}` : 'no repository'}</code>
      </td>
      <td>
        <State state={build.status} />{' '}
        {build.grades.doubted > 0 && <State state="warning" label={`${build.grades.doubted} doubted`} />}
      </td>
      <td class="progress">
        <div>
          <Meter
            parts={parts}
            total={countToLand(build)}
            label={parts.map(([state, count]) => `${count} ${state}`).join(', ')}
          />
          <span>
            {build.tasksCompleted} of {countToLand(build)}
          </span>
        </div>
      </td>
      <td class="muted" title={build.createdAt}>
        {formatWhen(build.createdAt)}
      </td>
      <td class="number">{formatDuration(build.duration)}</td>
      <td class="number">{formatCost(build.costUsd)}</td>
    </tr>
  );
}

function Pager({ page, total }: { page: number; total: number }) {
  if (total <= PAGE_SIZE) return null;
  const last = Math.min(total, page * PAGE_SIZE);
  return (
    <nav class="pager" aria-label="More builds">
      <span class="muted">
        {(page - 1) * PAGE_SIZE + 1} to {last} of {total}
      </span>
      {page > 1 && (
        <a class="button" href={`?page=${page - 1}`}>
          Newer
        </a>
      )}
      {last < total && (
        <a class="button" href={`?page=${page + 1}`}>
          Older
        </a>
      )}
    </nav>
  );
}

function NoBuilds({ narrowed }: { narrowed: boolean }) {
  if (narrowed)
    return (
      <Empty title="No build matches">
        <a href="/">Show all builds</a>
      </Empty>
    );
  return (
    <Empty title="No builds yet">
      <p>
        <a href="/new">Paste a spec</a> to start one, or send one from your repository:
      </p>
      <pre>specmill enqueue plan.md</pre>
    </Empty>
  );
}
