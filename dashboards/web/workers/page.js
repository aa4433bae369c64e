import { useTitle } from '../common/address.js';
import { useResource } from '../common/api.js';
import { countOf, formatDuration } from '../common/format.js';
import { html } from '../common/html.js';
import { Pending, Problem, Section, State } from '../common/parts.js';
import { Stats } from './stats.js';

const STAGES = ['generate', 'write', 'validate'];

export function WorkersPage() {
  const { data, error } = useResource('/workers', 3000);
  const stats = useResource('/stats', 10_000);
  useTitle('Workers and stats');
  return html`
    <main>
      <div class="heading"><h1>Workers</h1></div>
      ${data ? html`<${Problem} error=${error} />` : html`<${Pending} error=${error} />`}
      <div class="tiles">
        ${data && STAGES.map((stage) => html`<${Pool} stage=${stage} workers=${data.workers} />`)}
      </div>
      <div class="heading"><h1>Stats</h1><span class="muted">over every stored build</span></div>
      ${stats.data ? html`<${Stats} stats=${stats.data} />` : html`<${Pending} error=${stats.error} />`}
    </main>
  `;
}

function Pool({ stage, workers }) {
  const pods = workers.filter(({ stages }) => stages.includes(stage));
  const count = html`<${State} state=${pods.length ? 'completed' : 'warning'} label=${countOf(pods.length, 'pod')} />`;
  return html`
    <${Section} title=${stage} tools=${count}>
      <ul class="pods">
        ${pods.map((pod) => html`<${Pod} key=${pod.id} pod=${pod} />`)}
        ${
          pods.length === 0 &&
          html`<li class="muted">Builds will wait here. Start a pod: <pre>specmill worker --stage ${stage}</pre></li>`
        }
      </ul>
    <//>
  `;
}

function Pod({ pod }) {
  const facts = [
    `${countOf(pod.activeJobs, 'job')} in hand`,
    `concurrency ${pod.concurrency}`,
    `${pod.memoryMb} MB`,
    `up ${formatDuration(new Date(pod.beatAt) - new Date(pod.startedAt))}`,
  ];
  return html`
    <li>
      <strong>${pod.host}</strong> <span class="muted">pid ${pod.pid}${pod.shared ? '' : ', for one run only'}</span>
      <div class="muted">${facts.join(' · ')}</div>
    </li>
  `;
}
