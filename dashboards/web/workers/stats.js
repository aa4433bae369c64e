import { formatDuration, formatPercent } from '../common/format.js';
import { html } from '../common/html.js';
import { Meter, State } from '../common/parts.js';

export function Stats({ stats: { modifications, ...rates } }) {
  return html`
    <div class="tiles">
      ${Object.values(rates).map((rate) => html`<${Rate} rate=${rate} />`)}
      <${Modifications} ...${modifications} />
    </div>
  `;
}

function Rate({ rate: { label, value, count, of, unit, target, met } }) {
  const state = met ? 'completed' : 'warning';
  const goal = `${target.side === 'exactly' ? '' : `${target.side} `}${formatPercent(target.value)}`;
  return html`
    <section class="card tile" aria-label=${label}>
      <h2>${label}</h2>
      <p class="figure">
        ${formatPercent(value)}
        ${met !== null && html`<${State} state=${state} label=${met ? 'on target' : 'off target'} />`}
      </p>
      <div class="against">
        <${Meter} parts=${[[state, count]]} total=${of} label=${formatPercent(value)} />
        <b style=${{ left: `${target.value * 100}%` }} />
      </div>
      <p class="muted">${of ? `${count} of ${of} ${unit}` : `No ${unit} have ended`} · target ${goal}</p>
    </section>
  `;
}

function Modifications({ count, completed, successRate, meanDurationMs }) {
  const detail = count
    ? `${completed} of ${count} completed · ${formatDuration(meanDurationMs)} on average`
    : 'None have ended';
  return html`
    <section class="card tile" aria-label="Modifications">
      <h2>Modifications</h2>
      <p class="figure">${formatPercent(successRate)}</p>
      <${Meter} parts=${[['running', completed]]} total=${count} label=${formatPercent(successRate)} />
      <p class="muted">${detail}</p>
    </section>
  `;
}
