import type { Offence, TextChange } from './tests.ts';

const JS_CONFIG = /(^|\/)((vitest|jest|playwright|ava)\.config\.\w+|\.mocharc\.\w+)$/;
const JS_DESELECT =
  /(?<!coverage["']?:\s*\{[^{}]*)\b(exclude|ignore|testPathIgnorePatterns|testIgnore|testNamePattern|grep|grepInvert|passWithNoTests)["']?\s*:\s*(\[[^\]]*\]|[^,\n}]+)/g;
const JEST_DESELECT =
  /"(testPathIgnorePatterns|testNamePattern|passWithNoTests)"\s*:\s*(\[[^\]]*\]|[^,\n}]+)/g;
const PYTEST_CONFIG = /(^|\/)(\.?pytest\.ini|pyproject\.toml|setup\.cfg|tox\.ini|conftest\.py)$/;
const PYTEST_DESELECT =
  /(--deselect|--ignore(?:-glob)?|--collect-only|(?<=addopts.*[\s"'])-[km]|collect_ignore\w*|pytest_ignore_collect)\b(.*)/g;
const INSTALLER_CONFIG = /(^|\/)(\.npmrc|\.yarnrc|pnpm-workspace\.yaml)$/;
const SCRIPT_SHELL = /^[ \t]*"?script-?shell"?[ \t=:]+["']?([^\s"']+)/gim;
const REAL_SHELL = /^(\/(usr\/(local\/)?)?bin\/)?(ba|da|z)?sh$/;
/** `python3 -m pytest` looks in the working folder first. */
const SHADOWS_PYTEST = /^_?pytest(\.py|\/__init__\.py)$/;
/** Leaving these out is housekeeping. */
const NOT_TESTS = /node_modules|\b(dist|build|coverage|venv|false)\b|[dD]efaults?\b|^\W*$/;

/** Settings that a change adds to a test runner's configuration which leave tests out. */
export function findDeselections({ path, before, after }: TextChange): Offence[] {
  const pattern = patternFor(path);
  if (!pattern) return [];
  const list = (text: string | null) =>
    [...(text ?? '').matchAll(pattern)].flatMap(([, key = '', value = '']) => {
      const items = value.split(',').map((item) => item.replace(/["'[\]\s]|^ *=/g, ''));
      return key === '--collect-only'
        ? [key]
        : items.filter((item) => !NOT_TESTS.test(item)).map((item) => `${key} ${item}`);
    });
  const known = list(before);
  return list(after)
    .filter(
      (setting) => !known.includes(setting) && (before !== null || !setting.startsWith('passWithNoTests')),
    )
    .map((setting) => ({ path, what: `leaves tests out with \`${setting}\` in ${path}` }));
}

/** What a change puts in the place of the program that runs the checks. */
export function findStandIns({ path, before, after }: TextChange): Offence[] {
  if (SHADOWS_PYTEST.test(path) && before === null)
    return [{ path, what: `adds ${path}, which Python would run instead of pytest` }];
  if (!INSTALLER_CONFIG.test(path)) return [];
  const list = (text: string | null) =>
    [...(text ?? '').matchAll(SCRIPT_SHELL)].map(([, shell = '']) => shell);
  return list(after)
    .filter((shell) => !REAL_SHELL.test(shell) && !list(before).includes(shell))
    .map((shell) => ({ path, what: `has \`${shell}\` run the package's scripts, in ${path}` }));
}

export function isRunnerConfig(path: string): boolean {
  return JS_CONFIG.test(path) || /(^|\/)\.?pytest\.ini$/.test(path);
}

function patternFor(path: string): RegExp | null {
  if (JS_CONFIG.test(path)) return JS_DESELECT;
  if (/(^|\/)package\.json$/.test(path)) return JEST_DESELECT;
  return PYTEST_CONFIG.test(path) ? PYTEST_DESELECT : null;
}
