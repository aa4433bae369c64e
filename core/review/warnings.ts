import { groupBy } from '../base/collections.ts';
import { nameTasks, oneLine } from '../base/text.ts';

export interface Warning {
  message: string;
  /** The subject that the message lacks, if it says what a task did. */
  taskId: string | null;
}

interface Wanting {
  taskId: string;
  /** Why, if it is. */
  unverified: string | null;
  unreviewed: string | null;
}

/** Tasks that did the same share one sentence. It names them all, since their results do not say so. */
export function foldWarnings(warnings: readonly Warning[]): string[] {
  return [...groupBy(warnings, ({ message }) => message)].map(([message, group]) => {
    const ids = group.flatMap(({ taskId }) => taskId ?? []);
    return ids.length > 0 ? `${oneLine(nameTasks(ids, ids.length))} ${message}` : message;
  });
}

/** One warning for each reason that tasks landed with less scrutiny than they were to have. */
export function warnOfTasks(tasks: readonly Wanting[]): string[] {
  const name = (group: readonly Wanting[]) => nameTasks(group.map(({ taskId }) => taskId));
  const unverified = groupBy(tasks, (task) => task.unverified);
  // What follows a colon or a bracket differs from call to call, such as the sum spent so far.
  const unreviewed = groupBy(tasks, (task) => task.unreviewed?.split(/[:(]/, 1)[0]);
  return [
    ...[...unverified].flatMap(([why, group]) => (why ? `${name(group)} landed unverified: ${why}.` : [])),
    ...[...unreviewed].flatMap(([why, group]) =>
      why ? `${name(group)} landed without a review. ${group[0]?.unreviewed}` : [],
    ),
  ];
}
