// These hooks run inside the project's own processes, from a copy that is made for each check. They find that
// folder by their own path, since task runners drop variables that they do not know.
const { randomUUID } = require('node:crypto');
const { writeFileSync } = require('node:fs');
const { delimiter, join } = require('node:path');

const STUBS = join(__dirname, 'bin');
const PRELOAD = `--require ${JSON.stringify(join(__dirname, 'preload.cjs'))}`;

/** Stores a record of core/checks/results/records.ts now, so that a crash shows, and again at each `save`. */
function openRecord(fields, env = process.env) {
  const id = `${Date.now()}-${randomUUID()}`;
  const record = { id, parent: env.SPECMILL_STEP ?? '', cwd: process.cwd(), exitCode: null, ...fields };
  const save = (more) => {
    try {
      writeFileSync(join(__dirname, 'records', `${id}.json`), JSON.stringify(Object.assign(record, more)));
    } catch {
      // The check then goes unitemised, which is no reason to fail it.
    }
  };
  save();
  return { id, save };
}

/** Records this process as a test runner. `finish` gives what it found. */
function recordRunner(tool, finish) {
  const { save } = openRecord({ tool });
  leave();
  // A runner may set its exit code in a listener of its own, which comes after ours.
  const { emit } = process;
  process.emit = function (event, ...args) {
    const heard = emit.call(this, event, ...args);
    if (event === 'exit') save({ ...finish(), exitCode: Number(process.exitCode ?? args[0] ?? 0) });
    return heard;
  };
}

/** Takes the hooks out of the environment, so that runners which the tests start are left alone. */
function leave(env = process.env) {
  const without = (name, own) => env[name]?.split(delimiter).filter((entry) => entry !== own);
  const rest = {
    NODE_OPTIONS: env.NODE_OPTIONS?.replace(PRELOAD, '').trim(),
    PATH: without('PATH', STUBS)?.join(delimiter),
    PYTHONPATH: without('PYTHONPATH', join(__dirname, 'python'))?.join(delimiter),
    SPECMILL_STEP: '',
  };
  for (const [name, value] of Object.entries(rest)) {
    if (value) env[name] = value;
    else delete env[name];
  }
}

/** Node 24 passes a `--require` on to its test files as an argument, so a process may load the hooks after that. */
const hasLeft = () => !process.env.NODE_OPTIONS?.includes(PRELOAD);

/** A stub takes itself off PATH, or a version manager's shim could find it again for ever. */
function restoreStubs() {
  const { PATH } = process.env;
  if (PATH && !PATH.split(delimiter).includes(STUBS)) process.env.PATH = `${STUBS}${delimiter}${PATH}`;
}

const messageOf = (error) => String(error?.message ?? error ?? '').slice(0, 4000);

module.exports = { hasLeft, leave, messageOf, openRecord, recordRunner, restoreStubs };
