import { formatPercent } from '../../../core/base/figures.ts';
import type { Stats as Figures, Rate } from '../../../core/builds/stats.ts';
import { formatDuration } from '../common/format.ts';
import { GRADES, Grades, listGrades, Meter, State, Tile } from '../common/parts.tsx';

export function Stats({ modifications, grades, ...rates }: Figures) {
  return (
    <div class="tiles">
      {Object.values(rates).map((rate) => (
        <AgainstTarget key={rate.label} {...rate} />
      ))}
      <Evidence grades={grades} />
      <Modifications {...modifications} />
    </div>
  );
}

function AgainstTarget({ label, value, count, of, unit, target, met }: Rate) {
  const state = met ? 'completed' : 'warning';
  const goal = `${target.side === 'exactly' ? '' : `${target.side} `}${formatPercent(target.value)}`;
  return (
    <Tile title={label}>
      <p class="figure">
        {formatPercent(value)}
        {met !== null && <State state={state} label={met ? 'on target' : 'off target'} />}
      </p>
      <div class="against">
        <Meter parts={[[state, count]]} total={of} label={formatPercent(value)} />
        <b style={{ left: `${target.value * 100}%` }} />
      </div>
      <p class="muted">
        {of ? `${count} of ${of} ${unit}` : `No ${unit} have ended`} · target {goal}
      </p>
    </Tile>
  );
}

function Evidence({ grades }: Pick<Figures, 'grades'>) {
  const total = Object.values(grades).reduce((sum, count) => sum + count);
  const share = formatPercent(total ? grades.proved / total : null);
  return (
    <Tile title="Tasks proved">
      <p class="figure">{share}</p>
      <Meter
        parts={listGrades(grades).map(([grade, count]) => [GRADES[grade].state, count])}
        total={total}
        label={share}
      />
      {total ? <Grades grades={grades} /> : <p class="muted">None have evidence</p>}
    </Tile>
  );
}

function Modifications({ count, completed, successRate, meanDurationMs }: Figures['modifications']) {
  return (
    <Tile title="Modifications">
      <p class="figure">{formatPercent(successRate)}</p>
      <Meter parts={[['running', completed]]} total={count} label={formatPercent(successRate)} />
      <p class="muted">
        {meanDurationMs === null
          ? 'None have ended'
          : `${completed} of ${count} completed · ${formatDuration(meanDurationMs)} on average`}
      </p>
    </Tile>
  );
}
