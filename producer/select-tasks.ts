import { Refusal } from '../core/base/errors.ts';
import type { Plan, Task } from '../core/plan/plan.ts';
import { TICKED } from '../core/plan/ticked.ts';
import { describeIds, indexIds } from './plan/text/ids.ts';

/** Why each task that a build would not run is skipped. `only` is a list such as `3,5-8`. */
export function skipReasons(
  plan: Pick<Plan, 'tasks'>,
  options: { only?: string | null; skipOptional?: boolean },
): Map<string, string> {
  const chosen = typeof options.only === 'string' ? findNamedTasks(plan.tasks, options.only) : null;
  const reasons = new Map<string, string>();
  for (const task of plan.tasks) {
    if (task.done) reasons.set(task.id, TICKED);
    else if (task.dropped && !chosen?.has(task)) reasons.set(task.id, 'cancelled in the spec');
    else if (chosen && !chosen.has(task)) reasons.set(task.id, 'left out by --only');
    else if (task.kind === 'manual') reasons.set(task.id, 'needs a person');
    else if (task.optional && options.skipOptional) reasons.set(task.id, 'optional');
  }
  return reasons;
}

function findNamedTasks(tasks: Task[], only: string): Set<Task> {
  const positionOf = indexIds(tasks);
  // A group's number, such as 2, stands for its tasks: 2.1, 2.2 and so on.
  const spanOf = (id: string): [number, number] | null => {
    const inGroup = (task: Task) => task.id.startsWith(`${id}.`);
    const first = positionOf(id);
    if (first !== undefined) return [first, first];
    return tasks.some(inGroup) ? [tasks.findIndex(inGroup), tasks.findLastIndex(inGroup)] : null;
  };
  const rangeOf = (part: string): [number, number] => {
    for (const dash of part.matchAll(/[-–]|\.\./g)) {
      const from = spanOf(part.slice(0, dash.index).trim());
      const to = spanOf(part.slice(dash.index + dash[0].length).trim());
      if (!from || !to) continue;
      if (from[0] > to[1])
        throw new Refusal(`--only: ${part} runs backwards. Put the earlier task first.`, { option: 'only' });
      return [from[0], to[1]];
    }
    throw new Refusal(`--only: "${part}" is not a task or a range of tasks. ${describeIds(tasks)}`, {
      option: 'only',
    });
  };

  const parts = only.split(',').flatMap((part) => part.trim() || []);
  if (parts.length === 0)
    throw new Refusal('--only names no task. Give a list such as 3,5-8.', { option: 'only' });
  return new Set(
    parts.flatMap((part) => {
      const [first, last] = spanOf(part) ?? rangeOf(part);
      return tasks.slice(first, last + 1);
    }),
  );
}
