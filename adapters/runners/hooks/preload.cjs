// Loaded into every Node process of a check, down to the test runner and no further.
const { realpathSync } = require('node:fs');
const { isMainThread } = require('node:worker_threads');
const { hasLeft, leave, restoreStubs } = require('./record.cjs');

/** Their tests are not itemised, and a runner that one of those starts must not pass for the project's. */
const OTHER_RUNNERS = ['ava', 'tap', 'tape', 'uvu', 'jasmine', 'playwright', '@playwright/test', 'cypress'];
const PACKAGE_MANAGERS = /\/(npm|npm-cli|pnpm|yarn|yarnpkg|yarn-[\d.]+)(\.[cm]?js)?$/;

function realMain() {
  try {
    return realpathSync(process.argv[1]);
  } catch {
    return '';
  }
}

function hook() {
  const main = realMain();
  const [, folder, name] = /^(.*\/node_modules\/((?:@[^/]+\/)?[^/]+))\//.exec(main) ?? [];
  if (main === require.resolve('./wrapper.cjs')) return;
  if (OTHER_RUNNERS.includes(name) || process.env.BATS_TEST_FILENAME) return leave();
  restoreStubs();
  if (PACKAGE_MANAGERS.test(main)) return require('./scripts.cjs').watchScripts(main);
  if (name === 'vitest') return require('./vitest.cjs').watchVitest(folder);
  if (name === 'mocha') return require('./mocha.cjs').watchMocha(folder);
  if (name === '@biomejs/biome') return showAllDiagnostics(process.argv);
  require('./jest.cjs').watchJest();
  require('./node-test.cjs').watchNodeTest();
}

/** Biome stops printing at 20. */
function showAllDiagnostics(argv) {
  if (!['check', 'ci', 'lint', 'format'].includes(argv[2])) return;
  if (!argv.some((word) => word.startsWith('--max-diagnostics')))
    argv.splice(3, 0, '--max-diagnostics=60000');
}

if (isMainThread && !hasLeft()) hook();
