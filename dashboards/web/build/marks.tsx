// How a task is told from the rest, in the same words in the graph, the timeline and its panel.

import { plural } from '../../../core/base/figures.ts';
import type { Outline } from '../../shapes/progress.ts';
import { linkToTask } from '../common/address.ts';
import { GRADES } from '../common/parts.tsx';

interface Mark {
  state: string;
  label: string;
  title?: string;
}

/** An attempt that is `checked` may be red, and must not pass for a task of that grade. */
const STANDINGS: Record<string, string> = { open: 'free to claim', checked: 'on the train' };

/** The first is how it stands, and the rest are what else to know. */
export function marksOf(task: Outline): Mark[] {
  const { state, grade, unverified, caveats, note, rescuedBy, ahead, question } = task;
  const standing = (question && 'has a question') || (STANDINGS[state] ?? state);
  const marks = [
    grade ? { ...GRADES[grade], label: grade } : { state, label: standing, title: note ?? undefined },
    unverified && { state: 'unverified', label: 'unverified', title: note ?? undefined },
    caveats > 0 && { state: 'skipped', label: plural(caveats, 'caveat') },
    rescuedBy !== null && { state: 'running', label: 'rescued', title: `By Task ${rescuedBy}` },
    ahead.length > 0 && { state: 'ahead', label: `on top of ${nameFew(ahead)}`, title: describeAhead(ahead) },
  ];
  return marks.filter((mark) => mark !== false);
}

/** What colours a whole node or square. */
export function toneOf({ state, grade, unverified }: Outline): string {
  if (grade === 'doubted') return 'warning';
  return unverified ? 'unverified' : state;
}

export function describeAhead(ahead: string[]): string {
  return `Started on the unlanded work of ${ahead.length > 1 ? 'Tasks' : 'Task'} ${ahead.join(', ')}`;
}

export function TaskLink({ taskId, title }: { taskId: string; title?: string }) {
  return (
    <a href={linkToTask(taskId)}>
      Task {taskId}
      {title && `: ${title}`}
    </a>
  );
}

function nameFew(ids: string[]): string {
  return ids.length > 2 ? plural(ids.length, 'task') : ids.join(', ');
}
