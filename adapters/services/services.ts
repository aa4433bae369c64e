// Services run in the sandbox of the command that needs them, and so share its network and end with it. The commands
// of one run of checks share their folders, so what one has stored is there for the next.
import { mkdirSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { BuildStop } from '../../core/base/errors.ts';
import { headAndTail, stripControls } from '../../core/base/text.ts';
import type { CommandResult } from '../../core/checks/results/command.ts';
import { fillIn, USUAL_PORTS } from '../../core/checks/services.ts';
import { CONFIG_FILE } from '../../core/config/config.ts';
import { redact } from '../../core/config/redact.ts';
import { nameOf, type Service } from '../../core/config/services.ts';
import { remove } from '../git/worktree/files.ts';
import type { Worktree } from '../git/worktree/worktree.ts';
import { readInside } from '../sandbox/read-inside.ts';
import { type CommandOptions, runCommand, SHELL } from '../sandbox/run-command.ts';
import { findFreePort } from './ports.ts';
import { planPostgres } from './postgres.ts';
import { planRedis } from './redis.ts';
import type { Berth, Server } from './server.ts';

const LAUNCH = new URL('./launch.sh', import.meta.url);
const SHOWN_BYTES = 3000;

/** A service did not start. One of the project's own may have been broken by the commit. */
export class ServiceFailure extends BuildStop {
  readonly service: Service;
  /** What happened, with the service's output. */
  readonly account: string;

  constructor(service: Service, what: string, output: string) {
    const summary = `The service "${nameOf(service)}" ${what}.`;
    const remedy = `Mend the cause and resume, or change "services" in ${CONFIG_FILE} and add -c to \`specmill run\`.`;
    super(summary, remedy, output);
    this.service = service;
    this.account = `${summary}\n\n${output}`.trimEnd();
  }
}

export interface Services {
  /** The command's environment, with the services' variables. */
  env: Record<string, string>;
  /** Runs the command once they are all ready. `env` is for it alone. */
  run(command: string, options: Pick<CommandOptions, 'env' | 'timeoutMs' | 'extend'>): Promise<CommandResult>;
}

export async function planServices(
  services: readonly Service[],
  {
    worktree,
    secrets,
    ...site
  }: Omit<Berth, 'folder' | 'port'> & { worktree: Worktree; secrets: readonly string[] },
): Promise<Services> {
  const root = join(realpathSync(worktree.compilerCache), 'services');
  if (!site.isKept) {
    await remove(root);
    mkdirSync(root, { mode: 0o700 });
  }
  const servers: (Server & Pick<Berth, 'folder' | 'port'> & { service: Service })[] = [];
  for (const service of services) {
    const port = typeof service === 'string' && !site.isExposed ? USUAL_PORTS[service] : await findFreePort();
    const folder = join(root, String(servers.length));
    servers.push({ ...(await planServer(service, { ...site, folder, port })), service, folder, port });
  }

  const variables = (some: typeof servers) =>
    Object.fromEntries(some.flatMap(({ env }) => Object.entries(env)));
  // A PGHOSTADDR that `sandbox.env` let through would lead back to the user's own database.
  const inherited = Object.entries(site.options.env).filter(
    ([name]) => !(services.includes('postgres') && /^PG[A-Z]+$/.test(name)),
  );
  // The sandbox's own program starts with these, so a repository's, which might be LD_PRELOAD, are set inside it.
  const outer = {
    ...Object.fromEntries(inherited),
    ...variables(servers.filter(({ service }) => typeof service === 'string')),
  };
  const env = { ...outer, ...variables(servers.filter(({ service }) => typeof service !== 'string')) };
  const table = servers.flatMap(({ folder, port, signal, start, ready }) => [
    folder,
    String(port),
    signal,
    start,
    ready,
  ]);

  return {
    env,
    async run(command, options) {
      const launcher = [
        ...setting(env, outer),
        SHELL,
        '-c',
        readFileSync(LAUNCH, 'utf8'),
        SHELL,
        ...table,
        '--',
        ...setting(options.env, env),
      ];
      const prelude = { launcher, limitsMs: servers.map(({ readySeconds }) => readySeconds * 1000) };
      const result = await runCommand(command, { ...site.options, ...options, env: outer, prelude });
      const stuck = servers[result.stoppedAtStep ?? -1];
      if (!stuck) return result;
      const what =
        result.exitCode === null
          ? `was not ready after ${stuck.readySeconds} s`
          : `did not start (exit code ${result.exitCode})`;
      const output = ['log', 'ready']
        .map((ending) => readInside(root, `${stuck.folder}.${ending}`) ?? '')
        .join('');
      throw new ServiceFailure(
        stuck.service,
        what,
        headAndTail(redact(stripControls(output), secrets), SHOWN_BYTES),
      );
    },
  };
}

function planServer(service: Service, berth: Berth): Server | Promise<Server> {
  if (service === 'postgres') return planPostgres(berth);
  if (service === 'redis') return planRedis(berth);
  return { ...service, signal: 'TERM', env: fillIn(service, berth.port, berth.folder) };
}

/** The words that turn one environment into another. */
function setting(wanted: Record<string, string>, given: Record<string, string>): string[] {
  const changed = Object.entries(wanted).filter(([name, value]) => given[name] !== value);
  return ['/usr/bin/env', ...changed.map(([name, value]) => `${name}=${value}`)];
}
