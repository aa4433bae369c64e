import { useRef } from 'preact/hooks';
import { plural } from '../../../core/base/figures.ts';
import type { Stage } from '../../../core/builds/stage.ts';
import type { Stats as Figures } from '../../../core/builds/stats.ts';
import type { Fleet } from '../../shapes/fleet.ts';
import { useTitle } from '../common/address.ts';
import { useResource } from '../common/api.ts';
import { formatDuration } from '../common/format.ts';
import { Stale } from '../common/health.tsx';
import { Pending, Section, State } from '../common/parts.tsx';
import { NoWorker, STAGES } from './no-worker.tsx';
import { Stats } from './stats.tsx';

export function WorkersPage() {
  const { data, error } = useResource<Fleet>('/workers', 2000);
  const stats = useResource<Figures>('/stats', 10_000);
  useTitle('Workers and stats');
  return (
    <main>
      <div class="heading">
        <h1>Workers</h1>
      </div>
      {data ? <Stale error={error} /> : <Pending error={error} />}
      {data && (
        <div class="tiles">
          {STAGES.map((stage) => (
            <Pool key={stage} stage={stage} workers={data.workers} />
          ))}
        </div>
      )}
      {data && <Queues queues={data.queues} />}
      <div class="heading">
        <h1>Stats</h1>
        <span class="muted">over every stored build</span>
      </div>
      {stats.data ? <Stats {...stats.data} /> : <Pending error={stats.error} />}
    </main>
  );
}

function Pool({ stage, workers }: { stage: Stage; workers: Fleet['workers'] }) {
  const pods = workers.filter(({ stages }) => stages.includes(stage));
  const shared = pods.filter((pod) => pod.shared).length;
  return (
    <Section
      title={stage}
      tools={<State state={shared ? 'completed' : 'warning'} label={plural(shared, 'worker')} />}
    >
      <ul class="pods">
        {pods.map((pod) => (
          <li key={pod.id}>
            <strong>{pod.host}</strong>{' '}
            <span class="muted">
              pid {pod.pid}
              {!pod.shared && ', for one run only, on its own queues'}
            </span>
            <div class="muted">
              {pod.jobs[stage]} of {plural(pod.concurrency, 'job')} in hand · {pod.memoryMb} MB · up{' '}
              {formatDuration(Date.parse(pod.beatAt) - Date.parse(pod.startedAt))}
            </div>
          </li>
        ))}
        {shared === 0 && (
          <li class="muted">
            <NoWorker stages={workers.some((pod) => pod.shared) ? [stage] : STAGES} />
          </li>
        )}
      </ul>
    </Section>
  );
}

function Queues({ queues }: Pick<Fleet, 'queues'>) {
  const known = useRef(queues);
  known.current = queues ?? known.current;
  return (
    <Section
      title="Queues"
      tools={!queues && <State state="warning" label={known.current ? 'stale' : 'unknown'} />}
    >
      <table class={queues ? 'queues' : 'queues stale'}>
        <thead>
          <tr>
            <th>Queue</th>
            <th>Active</th>
            <th>Waiting</th>
            <th>Waiting for children</th>
            <th>Delayed</th>
          </tr>
        </thead>
        <tbody>
          {known.current?.map(({ name, path, paused, active, waiting, waitingChildren, delayed }) => (
            <tr key={name}>
              <td>
                <a href={path} data-leaves>
                  {name}
                </a>{' '}
                {paused && <State state="warning" label="paused" />}
              </td>
              <td>{active}</td>
              <td>{waiting}</td>
              <td>{waitingChildren}</td>
              <td>{delayed}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </Section>
  );
}
