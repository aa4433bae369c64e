import type { Failure } from '../base/failure.ts';
import { oneLine } from '../base/text.ts';
import type { Config } from '../config/config.ts';
import { matchTestPaths } from '../files/file-kinds.ts';
import type { FileChange } from '../files/outline.ts';
import { findDeclaration } from '../plan/declared.ts';
import type { Task } from '../plan/plan.ts';
import { isNamedIn, isReformatted, isRemovedBy, saysItIsGenerated } from './amendment.ts';
import { findChangedScripts, findFalseShells, keepsLines, type Traces } from './disarmed.ts';
import type { Offence } from './offence.ts';
import { findWeakenedTests } from './tests.ts';

export interface Refusal {
  path: string;
  /** One sentence. */
  reason: string;
  /** False where a later edit could still lift it: a deleted test may yet be moved, or lose its subject. */
  isFinal: boolean;
}

export interface Inspection {
  /** The refusals of a finished change, as one failure. */
  failure: Failure | null;
  refusals: Refusal[];
  /** What the task did that a person should review. Each follows the task's name. */
  warnings: string[];
}

export interface Guarded {
  task: Task;
  config: Config;
  files: readonly FileChange[];
  /** What the checks run, before and after the change. */
  scripts: Traces;
  /** What the checks of landed tasks run. They run again on the tip, but this task is not judged by them. */
  landedScripts: Traces;
}

const LISTED_FILES = 5;
const RUNNER_CONFIG = /(^|\/)((vitest|jest|playwright|ava)\.config\.\w+|\.mocharc\.\w+|\.?pytest\.ini)$/;

/** Refuses a change that passes its checks by weakening them, unless the task asks for just that. */
export function guardChange(guarded: Guarded): Inspection {
  const { offences, suspects } = examine(guarded);
  const advice =
    'Leave the checks as they are, and make them pass by mending the code. To move a test, add it in its new place first.';
  if (offences.length > 0) return refuse('The change', offences, advice);
  const warnings = suspects.map(({ what }) => oneLine(`changed ${what}. Review it.`));
  return { failure: null, refusals: [], warnings };
}

/** The same for what a task's commands wrote. `edited` are the paths that the task had changed before they ran. */
export function guardAmendment(guarded: Guarded, edited: readonly string[]): Inspection {
  const { commands } = guarded.task;
  const { offences, suspects } = examine(guarded);
  const files = new Map(guarded.files.map((file) => [file.path, file]));
  // The task could have written the header itself.
  const isOutput = (path: string) =>
    saysItIsGenerated(files.get(path)?.before ?? null) && !edited.includes(path);
  const isOrdinary = ({ path }: Offence) => {
    const file = files.get(path);
    return (
      isOutput(path) ||
      isNamedIn(commands, path) ||
      (file && (isRemovedBy(commands, file) || isReformatted(file)))
    );
  };
  const refused = offences.filter((offence) => !isOrdinary(offence));
  const advice = 'Its commands, and the scripts that they run, must leave the checks as they are.';
  if (refused.length > 0) return refuse('A command of the task', refused, advice);

  // The task's own edits have had their warnings.
  const unseen = suspects.filter(({ path }) => !edited.includes(path));
  // One warning, as a formatter may touch every test there is.
  const paths = [...new Set([...offences, ...unseen].map(({ path }) => path))].filter(
    (path) => files.get(path)?.before !== null && !isOutput(path),
  );
  const more = paths.length > LISTED_FILES ? ` and ${paths.length - LISTED_FILES} more` : '';
  const warning = `ran commands that changed tests or checks. Review ${paths.slice(0, LISTED_FILES).join(', ')}${more}.`;
  return { failure: null, refusals: [], warnings: paths.length > 0 ? [oneLine(warning)] : [] };
}

/** What weakens a check, and what only a reader can tell. */
function examine({ task, config, files, scripts, landedScripts }: Guarded) {
  const isTest = matchTestPaths(config);
  // A test is judged as a test, even where a check runs it by name.
  const others = files.filter(({ path, old }) => !(isTest(path) && old?.tests.length));
  const [own, landed] = [
    findChangedScripts(task, others, scripts),
    findChangedScripts(task, others, landedScripts),
  ];
  const offences = [
    ...findWeakenedTests(task, files, isTest),
    ...own,
    ...landed.filter(({ disarms }) => disarms),
    ...files.flatMap(findFalseShells),
  ].filter(({ decision }) => decision === 'refused');
  const suspects = files.flatMap((file) => {
    const { path, before } = file;
    const isUnasked = (offence: Offence) => offence.path === path && offence.decision !== 'allowed';
    if (own.some(isUnasked)) return { path, what: `what a check runs in ${path}` };
    if (landed.some(isUnasked)) return { path, what: `what an earlier task's check runs in ${path}` };
    const isExisting =
      before !== null && ((isTest(path) && !(file.now && keepsLines(file))) || RUNNER_CONFIG.test(path));
    return isExisting && !findDeclaration(task, path)?.action
      ? {
          path,
          what: `the existing test file ${path}`,
        }
      : [];
  });
  return { offences: [...new Map(offences.map((offence) => [offence.what, offence])).values()], suspects };
}

function refuse(culprit: string, offences: readonly Offence[], advice: string): Inspection {
  const refusals = offences.map(({ path, what, mayLift }) => ({
    path,
    reason: oneLine(`${culprit} ${what}.`),
    isFinal: !mayLift,
  }));
  const [message = '', ...others] = refusals.slice(0, 21).map(({ reason }) => reason);
  const detail = [...others, `The task does not ask for that. ${advice}`].join('\n');
  return { failure: { class: 'permanent', cause: 'guard', message, detail }, refusals, warnings: [] };
}
