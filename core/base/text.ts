import { stripVTControlCharacters } from 'node:util';

export { formatCost, plural, shortCommit } from './figures.ts';

// Control characters but tab and line feed, and the marks that reorder text on a screen.
const CONTROLS = /[^\P{Cc}\t\n]|[\u202A-\u202E\u2066-\u2069]/gu;

/** Makes text from outside safe to print. */
export function stripControls(text: string): string {
  return stripVTControlCharacters(text).replace(CONTROLS, '');
}

/** Half a surrogate pair is replaced too, since Postgres refuses one in a job's name or result. */
export function oneLine(text: string): string {
  return stripControls(text.replace(/\s+/g, ' ').toWellFormed()).trim();
}

/** Cuts the middle out of a text that is longer than `maxBytes` in UTF-8, and says so in its place. */
export function headAndTail(text: string, maxBytes: number): string {
  if (Buffer.byteLength(text) <= maxBytes) return text;
  const bytes = Buffer.from(text);
  const marker = (count: number) => `\n[… ${count} bytes left out …]\n`;
  const half = Math.max(0, Math.floor((maxBytes - Buffer.byteLength(marker(bytes.length))) / 2));
  const midCharacter = (index: number) => ((bytes[index] ?? 0) & 0xc0) === 0x80;
  let headEnd = half;
  let tailStart = bytes.length - half;
  while (midCharacter(headEnd)) headEnd--;
  while (midCharacter(tailStart)) tailStart++;
  return `${bytes.subarray(0, headEnd)}${marker(tailStart - headEnd)}${bytes.subarray(tailStart)}`;
}

export function truncate(text: string, maxLength: number): string {
  const characters = [...text];
  return characters.length <= maxLength ? text : `${characters.slice(0, maxLength - 1).join('')}…`;
}

/** The line that holds this offset, counted from 1. */
export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}

/** A Markdown list. An item that is empty, false or null is left out. */
export function bullets(items: readonly (string | false | null)[]): string {
  return items.flatMap((item) => (item ? `- ${item}` : [])).join('\n');
}

/** A run of back-ticks that outlasts any in the text. */
export function fenceFor(text: string, shortest = 3): string {
  return '`'.repeat(
    (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), shortest),
  );
}

/** "Task 3", "Tasks 3 and 5", "Tasks 1, 2, 3, 4, 5, 6, 7, 8 and 40 more". */
export function nameTasks(ids: readonly string[], most = 9): string {
  if (ids.length === 1) return `Task ${ids[0]}`;
  const shown = ids.length > most ? [...ids.slice(0, most - 1), `${ids.length - most + 1} more`] : ids;
  return `Tasks ${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}`;
}

export function formatDuration(ms: number): string {
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  return minutes < 60
    ? `${minutes} min ${seconds % 60} s`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** RegExp.escape, which Node 20 lacks. */
export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

/** Postgres stores no NUL, and neither it nor a model's API takes half of a surrogate pair. */
export function storable(text: string): string {
  return text.replaceAll('\0', '\uFFFD').toWellFormed();
}
