import { bullets, truncate } from '../../../core/base/text.ts';
import type { Assignment } from '../../../core/builds/assignment.ts';
import type { Task } from '../../../core/plan/plan.ts';
import type { Mistake } from '../../base/declared-files.ts';
import { readPrompt } from '../prompts/read-prompt.ts';
import { render, type Section } from './section.ts';

const ROLES = ['improve', 'refine', 'readme', 'visual', 'modify'];

/** The task itself, which is never cut. */
export function describeTask({ task, build, hint, projectChecks }: Assignment): string {
  const parts = [
    ...stateTask(task),
    list(
      "The project's checks",
      projectChecks.filter((check) => !task.checks.some(({ command }) => command === check)),
    ),
    task.testFirst ? readPrompt('test-first') : '',
    task.role && ROLES.includes(task.role) ? readPrompt(`roles/${task.role}`) : '',
    Object.entries(build.config.roles).find(([role]) => role === task.role)?.[1],
    hint && `A hint from the person who runs this build: ${hint}`,
  ];
  return render({ tag: 'task', text: parts.filter(Boolean).join('\n\n') });
}

/** What the plan asks, in paragraphs of which some may be empty. The reviewer reads the same words as the author. */
export function stateTask(task: Task): string[] {
  const notInText = (items: string[]) => items.filter((item) => !task.text.includes(item));
  const checks = task.checks.map(({ command, expected }) =>
    expected ? `${command} (expected: ${expected})` : command,
  );
  return [
    `Task ${task.id}: ${task.title}`,
    task.text.trim(),
    list('Steps', notInText(task.steps)),
    list('Requirements', notInText(task.requirements)),
    list('Acceptance criteria', notInText(task.criteria)),
    list('Gotchas', notInText(task.gotchas)),
    list(
      'Files',
      task.files.map(({ path, action }) => (action ? `${action} ${path}` : path)),
    ),
    list('Commands that are run for you after your edits', task.commands),
    list("The task's checks", checks),
  ];
}

export function list(heading: string, items: string[]): string {
  return items.length > 0 ? `${heading}:\n${bullets(items)}` : '';
}

/** Nearest first. A task further back may have done this one's work, to leave the checks green. */
export function describeLanded({ landed }: Assignment): Section[] {
  return landed.map(({ id, title, paths, summary, caveats }) => ({
    tag: 'landed_dependency',
    attributes: { task: id, title },
    text: [
      summary,
      paths.length > 0 ? bullets(paths.slice(0, 50)) : 'It changed no file.',
      list('Its caveats', caveats),
    ]
      .filter(Boolean)
      .join('\n'),
    canCut: true,
  }));
}

export function describeMistakes(mistakes: readonly Mistake[]): Section {
  const facts = bullets(mistakes.map(({ message }) => message));
  return { tag: 'plan_mistakes', text: facts && `${facts}\n\n${readPrompt('planning/mistakes')}` };
}

export function describeLeftOut({ leftOut }: Assignment): Section {
  const text = list(
    'This build does not do these tasks. Do not do them, and do not count on their results',
    leftOut.map(({ id, title, reason }) => `Task ${id}: ${truncate(title, 100)} (${reason})`),
  );
  return { tag: 'left_out', text, canCut: true };
}
