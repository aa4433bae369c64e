import type { Config } from './config.ts';
import { findDeclaration } from './declared.ts';
import { readText } from './encoding.ts';
import type { Failure } from './failure.ts';
import { matchTestPaths } from './file-kinds.ts';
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
  /** What the checks of landed tasks run. They run again on the tip, but this task is not judged by them. */
  landedScripts: readonly Script[];
}

const PASSES = /\b(pass(es|ing)?|green)\b/i;
const EDITS =
  /\b(remov|delet|drop|skip|renam|mov|replac|rewrit|migrat|convert|refactor|updat|merg|split|disabl|chang|extend)(e|es|ing|s)?\b/i;

/** Refuses a change that passes its checks by weakening them, unless the task declares the file. */
export function guardChange({ task, config, files, scripts, landedScripts }: Guarded): Inspection {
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
      'The task does not declare that file. Leave the checks as they are, and make them pass by mending the code.';
    const detail = [...others.slice(0, 20), advice].join('\n');
    return { failure: { class: 'permanent', cause: 'guard', message: first, detail }, warnings: [] };
  }
  const warnings = texts
    .filter(({ path, before }) => before !== null && !isDeclared(path))
    .flatMap((file) => {
      if (isTest(file.path) || isRunnerConfig(file.path)) return `the existing test file ${file.path}`;
      const altersScript = findChangedScripts(file, landedScripts, isTest).length > 0;
      return altersScript ? `what an earlier task's check runs in ${file.path}` : [];
    })
    .map((what) => oneLine(`Task ${task.id} changed ${what}, which it does not declare. Review it.`));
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
