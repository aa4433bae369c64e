import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import type { BuildOptionsInput } from '../core/build-options.ts';
import { Refusal } from '../core/errors.ts';
import type { Settings } from '../core/settings.ts';
import { findLatestBuild } from '../db/builds.ts';
import { openStore } from '../db/open-store.ts';
import type { BuildRow } from '../db/schema/builds.ts';
import type { Store } from '../db/store.ts';
import { continueBuild } from '../processors/conduct/continue.ts';
import { requireSecrets } from '../processors/secrets.ts';
import { loadSpec } from '../producer/load-spec.ts';
import { needsOf, type PreparedBuild, prepareBuild } from '../producer/prepare.ts';
import { newBuildId, prefixFor, submitBuild } from '../producer/submit.ts';
import { announce } from './announce.ts';
import { type DriveFlags, driveBuild } from './drive.ts';
import { outOption } from './notes/out-folder.ts';
import { addBuildOptions, addSpecOptions, givenBuildOptions } from './options.ts';
import { type Session, withSession } from './session.ts';
import { tell } from './terminal.ts';

interface Flags extends DriveFlags {
  continue?: boolean;
}

/** A build keeps these for its whole life. */
const FIXED_OPTIONS = ['base', 'squash', 'external', 'issue'] as const;

export function define(command: Command): void {
  addSpecOptions(addBuildOptions(command))
    .argument('<spec>', 'a file, a folder, a name in docs/specs/, or - for standard input')
    .option('-c, --continue', "go on with this spec's last build")
    .option('--open', "open the build's page in a browser")
    .addOption(outOption())
    .option('--json', 'print the build as JSON')
    .action((spec: string, flags: Flags) =>
      withSession('run', async (session) => run(session, spec, await givenBuildOptions(command), flags)),
    );
}

async function run(
  session: Session,
  specArgument: string,
  options: BuildOptionsInput,
  flags: Flags,
): Promise<void> {
  const cwd = process.cwd();
  const spec = await loadSpec(specArgument, { cwd });
  let prepared = await prepareBuild(session.mirrors, { spec, options, cwd });
  const earlier = flags.continue ? await findEarlier(await session.openStore(), prepared) : null;
  if (earlier) {
    refuseNewTerms(earlier, options);
    const { only: _only, base: _base, includeWip: _wip, ...kept } = earlier.options;
    prepared = await prepareBuild(session.mirrors, { spec, options: { ...kept, ...options }, cwd });
  } else if (flags.continue) {
    tell('This spec has no earlier build in this repository, so a new one starts.');
  }

  try {
    requireSecrets(session.settings, needsOf(prepared));
  } catch (error) {
    if (!(await isServed(session.settings))) throw error;
  }
  const store = await session.openStore();
  const id = earlier?.id ?? newBuildId();
  const queuePrefix = prefixFor(store, id);
  if (earlier) await continueBuild(store, id, prepared, queuePrefix);
  else await submitBuild(store, prepared, { id, queuePrefix });

  announce(id, earlier ? { ...prepared, branch: earlier.branch, baseCommit: earlier.headCommit } : prepared);
  await driveBuild(session, id, flags, earlier?.eventSeq);
}

/** Whether a `serve` would take the build. This neither makes a store nor waits for another run's lock. */
async function isServed(settings: Settings): Promise<boolean> {
  if (settings.servers !== null || !existsSync(join(settings.home, 'store'))) return false;
  const store = await openStore(settings, { role: 'command' });
  const { owner } = store;
  await store.close();
  return owner === 'serve';
}

async function findEarlier(
  { db }: Store,
  { repo, branch, spec, options }: PreparedBuild,
): Promise<BuildRow | null> {
  const onBranch = await findLatestBuild(db, repo, { branch });
  // A new title gives a new name for the branch, but it is the same spec.
  const named = options.branch !== undefined || options.issue !== undefined;
  return onBranch ?? (named ? null : findLatestBuild(db, repo, { specPath: spec.path }));
}

function refuseNewTerms(earlier: BuildRow, options: BuildOptionsInput): void {
  const changed = FIXED_OPTIONS.find(
    (name) => options[name] !== undefined && options[name] !== earlier.options[name],
  );
  if (changed === undefined) return;
  throw new Refusal(
    `--${changed} cannot change for build ${earlier.id}. Leave it out, or start a new build without -c.`,
  );
}
