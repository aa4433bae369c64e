// Builds examples/invoices in a temporary repository, through the same command that a user runs.
import { cp, mkdtemp, readdir, readFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { streamedOver, writes } from '../test/stand-ins/model/replies.ts';
import { startModel } from '../test/stand-ins/model/server.ts';

const EXAMPLE = fileURLToPath(new URL('invoices', import.meta.url));
const CLI = fileURLToPath(new URL('../cli/main.ts', import.meta.url));
/** Long enough to watch. */
const REPLY_MS = 400;

// `npm run demo --live` gives the flag to npm, which passes it on as a variable.
const live = process.argv.includes('--live') || process.env.npm_config_live === 'true';
const runFlags = process.argv.slice(2).filter((flag) => flag !== '--live');

const folder = await mkdtemp(join(tmpdir(), 'specmill-demo-'));
const repo = await createRepository(join(folder, 'invoices'));
const model = live ? null : await startScriptedModel();
const home = process.env.SPECMILL_HOME || join(folder, 'state');

console.error(
  live
    ? 'This demo uses Claude, at your own cost.'
    : "This demo uses scripted replies, not Claude, so its cost is only what they\nwould have cost. Git, the queues and the project's tests are real.",
);
console.error(`Store: ${process.env.SPECMILL_DATABASE_URL ? 'Redis and Postgres' : 'embedded'}`);
console.error(`Repository: ${repo}\n`);

const inherited = Object.entries(process.env).filter(
  ([name]) => !name.startsWith('npm_') && (live || !name.startsWith('ANTHROPIC_')),
);
// Ctrl-C reaches the build too, which then says how to go on.
process.on('SIGINT', () => {});
const { exitCode = 1 } = await execa(
  process.execPath,
  [...process.execArgv, CLI, 'run', join(EXAMPLE, 'plan.md'), '--repo', repo, ...runFlags],
  {
    env: { ...Object.fromEntries(inherited), ...model?.env, SPECMILL_HOME: home },
    extendEnv: false,
    stdio: 'inherit',
    reject: false,
  },
);
await model?.close();
if (exitCode === 0) {
  console.error(`\nTry it:  cd ${repo}\n         git switch specmill/invoices && npm test`);
  console.error(`See it:  SPECMILL_HOME=${home} npm run serve`);
} else if (exitCode === 1) {
  console.error("\nFor a `specmill` command to find this demo's build, type it as:");
  console.error(`  SPECMILL_HOME=${home} npm run specmill -- COMMAND`);
  if (!live) console.error('The scripted replies have stopped, so `resume` would use Claude, at your cost.');
}
process.exitCode = exitCode;

async function createRepository(path: string): Promise<string> {
  await cp(join(EXAMPLE, 'project'), path, { recursive: true });
  const git = execa({ cwd: path, env: { GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' } });
  await git`git init --initial-branch=main`;
  await git`git add --all`;
  await git`git -c user.name=Specmill -c user.email=specmill@localhost commit -m ${'Start the project'}`;
  return path;
}

/** Answers each attempt with the files of its folder under replies/. The first try at Task 3 is wrong. */
function startScriptedModel() {
  return startModel(async (request) => {
    const reply = join(EXAMPLE, 'replies', `task-${request.taskId}-attempt-${request.attempt}`);
    const entries = await readdir(reply, { recursive: true, withFileTypes: true }).catch(() => []);
    const files: Record<string, string> = {};
    for (const entry of entries.filter((each) => each.isFile())) {
      const path = join(entry.parentPath, entry.name);
      files[relative(reply, path)] = await readFile(path, 'utf8');
    }
    return streamedOver(writes(request, files), REPLY_MS);
  });
}
