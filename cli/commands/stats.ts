import type { Command } from 'commander';
import { formatPercent } from '../../core/base/figures.ts';
import { formatDuration } from '../../core/base/text.ts';
import type { Rate, Stats } from '../../core/builds/stats.ts';
import { listGrades } from '../../core/review/grade.ts';
import { readStats } from '../../db/views/stats.ts';
import { paint, print, printJson } from '../print/terminal.ts';
import { withStore } from '../setup/session.ts';

export function define(command: Command): void {
  command.option('--json', 'print the figures as JSON').action(showStats);
}

function showStats({ json }: { json?: boolean }): Promise<void> {
  return withStore(async ({ db }) => {
    const stats = await readStats(db);
    if (json) printJson(stats);
    else print(formatStats(stats));
  });
}

function formatStats({ modifications, grades, ...rates }: Stats): string {
  const { count, completed, successRate, meanDurationMs } = modifications;
  const detail =
    meanDurationMs === null
      ? 'none have ended'
      : `${completed} of ${count} completed, in ${formatDuration(meanDurationMs)} on average`;
  const graded = Object.values(grades).reduce((sum, each) => sum + each);
  return [
    ...Object.values(rates).map(formatRate),
    `${lead('Tasks proved', graded > 0 ? grades.proved / graded : null)}${listGrades(grades) || 'none have evidence'}`,
    `${lead('Modifications', successRate)}${detail}`,
  ].join('\n');
}

function formatRate({ label, value, count, of, unit, target, met }: Rate): string {
  const goal = `target ${target.side === 'exactly' ? '' : `${target.side} `}${formatPercent(target.value)}`;
  if (met === null) return `${lead(label, value)}${goal.padEnd(18)}no ${unit} have ended`;
  const standing = met ? paint('green', 'on target ') : paint('yellow', 'off target');
  return `${lead(label, value)}${goal.padEnd(18)}${standing}  ${count} of ${of} ${unit}`;
}

function lead(label: string, share: number | null): string {
  return `${label.padEnd(19)}${formatPercent(share).padStart(6)}  `;
}
