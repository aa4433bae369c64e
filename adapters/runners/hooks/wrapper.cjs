// Stands in for a program that is not written for Node: `wrapper.cjs PROGRAM ARGUMENTS…`.
const { spawn, spawnSync } = require('node:child_process');
const { once } = require('node:events');
const { existsSync, readFileSync, statSync } = require('node:fs');
const { constants } = require('node:os');
const { join } = require('node:path');
const { leave, openRecord, restoreStubs } = require('./record.cjs');

const [program, ...given] = process.argv.slice(2);
const env = { ...process.env };

async function run(args, { read, path = program } = {}) {
  const child = spawn(path, args, {
    env,
    argv0: program,
    stdio: ['inherit', read ? 'pipe' : 'inherit', 'inherit'],
  });
  const [[code, signal]] = await Promise.all([once(child, 'close'), read?.(child.stdout)]);
  process.exitCode = code ?? 128 + constants.signals[signal];
  return process.exitCode;
}

function ask(args, path = program) {
  const options = {
    env,
    argv0: program,
    encoding: 'utf8',
    maxBuffer: 2 ** 26,
    stdio: ['ignore', 'pipe', 'ignore'],
  };
  return spawnSync(path, args, options).stdout ?? '';
}

function openRunner(tool) {
  const record = openRecord({ tool });
  leave(env);
  return record;
}

/** For a program that starts others, which need the stubs. */
function passStubsOn() {
  const path = env.PATH.split(':')
    .map((folder) => join(folder, program))
    .find((one) => existsSync(one) && statSync(one).isFile() && statSync(one).mode & 0o111);
  restoreStubs();
  env.PATH = process.env.PATH;
  return path;
}

const wrappers = {
  async make() {
    const path = passStubsOn();
    if (env.MAKELEVEL && env.SPECMILL_MAKE === env.SPECMILL_STEP) return run(given, { path });
    const { id, save } = openRecord({ tool: 'make' });
    Object.assign(env, { SPECMILL_STEP: id, SPECMILL_MAKE: id });
    const exitCode = await run(given, { path });
    // A dry run lists every recipe line, and so those that the failure kept from running.
    leave(env);
    save({ exitCode, text: exitCode === 0 ? '' : ask(['--dry-run', '--print-directory', ...given], path) });
  },

  async go() {
    if (given[0] !== 'test' || given.includes('-c')) return run(given);
    const { save } = openRunner('go');
    save(await require('./go.cjs').testWithGo(given.slice(1), { run, ask }));
  },

  async cargo() {
    const at = given.findIndex((word) => !/^[-+]/.test(word));
    if (!['test', 't'].includes(given[at])) return run(given);
    const { save } = openRunner('cargo');
    const exitCode = await run(
      given.includes('--no-fail-fast') ? given : given.toSpliced(at + 1, 0, '--no-fail-fast'),
    );
    const manifest = given.filter((word, index) =>
      [word, given[index - 1]].some((one) => one?.startsWith('--manifest-path')),
    );
    save({
      exitCode,
      text: ask(['metadata', '--no-deps', '--offline', '--format-version=1', ...manifest.slice(0, 2)]),
    });
  },

  async bun() {
    if (given[0] !== 'test') return run(given, { path: passStubsOn() });
    const { id, save } = openRunner('bun');
    const args = given.flatMap((word) =>
      /^--reporter-outfile=/.test(word) ? word.split(/=(.*)/s, 2) : word,
    );
    const own = args.includes('--reporter-outfile') && args[args.indexOf('--reporter-outfile') + 1];
    const file = own || join(__dirname, `${id}.xml`);
    const added =
      own || !ask(['test', '--help']).includes('--reporter-outfile')
        ? []
        : ['--reporter=junit', `--reporter-outfile=${file}`];
    const exitCode = await run([...args.filter((word) => !/^--bail(=|$)/.test(word)), ...added]);
    save({ exitCode, text: existsSync(file) ? readFileSync(file, 'utf8') : '' });
  },
};

wrappers[program]().catch((error) => {
  console.error(`${program}: ${error.code === 'ENOENT' ? 'command not found' : error.message}`);
  process.exitCode = 127;
});
