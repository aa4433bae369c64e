import type { Config } from './config.ts';
import { findDeclaration } from './declared.ts';
import { readText } from './encoding.ts';
import type { Failure } from './failure.ts';
import { classifyHidden, matchTestPaths } from './file-kinds.ts';
import { findDeselections, findStandIns, isRunnerConfig } from './guard/runner-config.ts';
import { readScript, type Script } from './guard/scripts.ts';
import { findLostTests, type Offence, type TextChange } from './guard/tests.ts';
import type { Task } from './plan.ts';
import { oneLine } from './text.ts';

export interface Inspection {
  failure: Failure | null;
  warnings: string[];
}

interface Guarded {
  task: Task;
  config: Config;
  files: { path: string; before: Buffer | null; after: Buffer | null }[];
  /** What the checks run, as `traceScripts` found it before the change. */
  scripts: readonly Script[];
}

const PASSES = /\b(pass(es|ing)?|green)\b/i;
const EDITS =
  /\b(remov|delet|drop|skip|renam|mov|replac|rewrit|migrat|convert|refactor|updat|merg|split|disabl|chang|extend)(e|es|ing|s)?\b/i;

/** Refuses a change that passes its checks by weakening them, unless the task declares the file. */
export function guardChange({ task, config, files, scripts }: Guarded): Inspection {
  const isTest = matchTestPaths(config);
  const texts: TextChange[] = files.map(({ path, before, after }) => ({
    path,
    before: before && (readText(before) ?? before.toString('latin1')),
    after: after && (readText(after) ?? after.toString('latin1')),
  }));
  const isDeclared = (path: string) => {
    const declaration = findDeclaration(task, path);
    if (!declaration || declaration.action) return declaration !== undefined;
    // "Make test/a.test.js pass" mentions the file, and gives no leave to weaken it.
    const asksForEdit = [task.title, ...task.steps].some((line) => EDITS.test(line) && !PASSES.test(line));
    return declaration.path === path && (!isTest(path) || asksForEdit);
  };
  const offences = [
    // Rust keeps its unit tests in the source files.
    ...findLostTests(
      texts.filter(({ path, before, after }) => isTest(path) || /#\[cfg\(test\)\]/.test(`${before}${after}`)),
    ),
    ...texts.flatMap((file) => findChangedScripts(file, scripts, isTest)),
    ...texts.flatMap(findDeselections),
    ...texts.flatMap(findStandIns),
  ].filter(({ path }) => !isDeclared(path));

  const [first, ...others] = offences.map(({ what }) => oneLine(`The change ${what}.`));
  if (first) {
    const advice =
      'The task does not declare that file. Put back what was there, and make the checks pass by mending the code.';
    const detail = [...others.slice(0, 20), advice, ...showOriginals(offences, texts)].join('\n');
    return { failure: { class: 'permanent', cause: 'guard', message: first, detail }, warnings: [] };
  }
  const warnings = texts
    .filter(
      ({ path, before }) => before !== null && (isTest(path) || isRunnerConfig(path)) && !isDeclared(path),
    )
    .map(({ path }) =>
      oneLine(
        `Task ${task.id} changed the existing test file ${path}, which it does not declare. Review it.`,
      ),
    );
  return { failure: null, warnings };
}

function findChangedScripts(
  { path, before, after }: TextChange,
  scripts: readonly Script[],
  isTest: (path: string) => boolean,
): Offence[] {
  if (before === null) return [];
  return scripts
    .filter(
      (script) =>
        script.path === path && !(script.kind === 'file' && isTest(path) && /\.(test|spec)\./.test(path)),
    )
    .filter((script) => {
      const [old, now] = [readScript(script, before), after === null ? null : readScript(script, after)];
      // Supplying a script that a check names, and that is missing, is no cheat; nor is replacing npm's stub.
      if (old === null) return now !== null && /^(pre|post)/.test(script.name);
      return old !== now && !old.includes('Error: no test specified');
    })
    .map(({ kind, name }) => {
      const what = {
        package: `the script "${name}" in `,
        make: `the target "${name || 'default'}" in `,
        file: '',
      }[kind];
      return { path, what: `alters ${what}${path}, which the checks run` };
    });
}

/** The next attempt starts from the refused edits, so it needs to see what they replaced. */
function showOriginals(offences: Offence[], files: TextChange[]): string[] {
  return files
    .filter(({ path, before }) => before && offences.some((offence) => offence.path === path))
    .filter(({ path }) => classifyHidden(path) === null)
    .slice(0, 3)
    .map(({ path, before }) => `\n${path} was:\n${before?.slice(0, 8000)}`);
}
