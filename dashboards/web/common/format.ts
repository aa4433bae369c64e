import type { BuildStatus, BuildSummary, TaskStatus, Usage } from '../../../core/builds/build.ts';

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });
const dateAndTime = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 10_000) return `${Number((ms / 1000).toFixed(1))} s`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${seconds} s`;
  const minutes = Math.floor(seconds / 60);
  const pair = (large: number, unit: string, small: number, smallUnit: string) =>
    `${large} ${unit}${small ? ` ${small} ${smallUnit}` : ''}`;
  if (minutes < 60) return pair(minutes, 'min', seconds % 60, 's');
  return pair(Math.floor(minutes / 60), 'h', minutes % 60, 'min');
}

/** A modification whose code came with its request has none, and so no branch. */
export function hasRepository({ repo }: BuildSummary): boolean {
  return repo !== '(none)';
}

export function formatTokens({
  inputTokens,
  outputTokens,
  cacheReadTokens,
  cacheWriteTokens,
}: Usage): string {
  const read = inputTokens + cacheReadTokens + cacheWriteTokens;
  return `${compact.format(read)} tokens in, ${compact.format(outputTokens)} out`;
}

export function formatWhen(iso: string): string {
  const minutes = Math.floor((Date.now() - Date.parse(iso)) / 60_000);
  if (minutes < 1) return 'just now';
  if (minutes < 60) return `${minutes} min ago`;
  return minutes < 24 * 60 ? `${Math.floor(minutes / 60)} h ago` : dateAndTime.format(new Date(iso));
}

export const formatTime = (time: number | string) => new Date(time).toLocaleTimeString();

export const isActive = (status: BuildStatus) => status === 'queued' || status === 'running';

export const isStuck = (status: TaskStatus) => status === 'escalated' || status === 'failed';

/** A skipped task never lands, so a completed build would otherwise look unfinished. */
export const countToLand = ({ tasksTotal, tasksSkipped }: BuildSummary) => tasksTotal - tasksSkipped;
