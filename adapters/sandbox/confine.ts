import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, isAbsolute, join, relative } from 'node:path';
import { scrubEnvironment } from '../../core/checks/check-env.ts';
import type { Config } from '../../core/config/config.ts';
import type { Environment } from '../../core/config/settings.ts';
import { listRegistries } from '../../core/shell/hosts.ts';
import { objectsOf } from '../git/worktree/checkout.ts';
import { maskedObjectsOf } from '../git/worktree/masked-history.ts';
import type { Worktree } from '../git/worktree/worktree.ts';
import { openGateway, openSharedGateway } from './gateway.ts';
import {
  cacheMounts,
  canMount,
  goPathOf,
  isInside,
  type Role,
  readInstallerConfigs,
  userHome,
} from './mounts.ts';
import type { Confiner, Mount } from './policy.ts';
import { projectPath } from './project-path.ts';
import type { CommandOptions } from './run-command.ts';
import { layHome } from './seatbelt/home.ts';

export interface Sandbox extends Confiner {
  /** What is hidden and shown for every command of a build. */
  mounts: Mount[];
}

interface Confinement {
  worktree: Worktree;
  /** The folder that the command works in, whose project's programs come first. */
  dir?: string;
  downloads: string;
  inputs?: Record<string, string>;
  /** The repository's own config files for installers, whose registries the model may reach. */
  configs?: readonly string[];
  role: Role;
  /** Null where there is no sandbox. */
  sandbox: Sandbox | null;
  /** The worker's. */
  env: Environment;
  rules: Config['sandbox'];
  /** Database servers refuse to run as root, so in the sandbox it goes by another name. Its rights stay the same. */
  hasServices?: boolean;
}

/** Short, because the path of a Unix socket in it has to fit in 108 bytes. */
const SANDBOX_TMP = '/tmp/check';
const LONGEST_TMP = 40;

let links: string | undefined;

/** The environment and the sandbox of one command in a worktree. */
export async function confine(
  confinement: Confinement,
): Promise<Omit<CommandOptions, 'timeoutMs' | 'signal'>> {
  const { worktree, downloads, role, sandbox, rules } = confinement;
  const { tree, tmp, compilerCache, folder } = worktree;
  const network = role === 'installer' || rules.network;
  const mayInstall = network || role === 'model';
  const inputs = join(folder, 'inputs');
  const scrubbed = scrubEnvironment(confinement.env, { named: rules.env, network: mayInstall });
  // `npx specmill` puts the checkout's own tools on PATH, and they are not the commit's.
  // An activated virtual environment stays: the user chose it, and it may hold their only pytest.
  const origin = worktree.layers[0]?.mirror.origin ?? tree;
  const isUsersTools = (folder: string) => isInside(folder, origin) && folder.endsWith('/node_modules/.bin');
  const path = (scrubbed.PATH ?? '/usr/local/bin:/usr/bin:/bin')
    .split(delimiter)
    .filter((one) => isAbsolute(one) && !isUsersTools(one));
  const env: Record<string, string> = {
    ...scrubbed,
    ...(confinement.inputs && writeInputs(inputs, confinement.inputs)),
    PATH: [...projectPath(worktree, confinement.dir), ...path].join(delimiter),
    TMPDIR: sandbox?.hasNamespaces ? SANDBOX_TMP : shorten(tmp),
    GOCACHE: join(compilerCache, 'go'),
    CARGO_BUILD_BUILD_DIR: join(compilerCache, 'cargo'),
  };
  const bare = { cwd: tree, env, sandbox: null, pipePath: join(folder, 'output') };
  if (!sandbox) return bare;

  const home = userHome(confinement.env);
  const mounts: Mount[] = [
    { type: 'empty', path: '/tmp' },
    { type: 'write', source: tmp, path: SANDBOX_TMP },
    ...(sandbox.mounts.some((mount) => mount.path === home) ? [] : [{ type: 'empty', path: home } as const]),
    ...sandbox.mounts,
    ...cacheMounts(confinement.env, downloads, role).filter((mount) => canMount(mount, sandbox.mounts)),
    ...(role === 'model'
      ? [maskedObjectsOf(worktree), process.execPath]
      : worktree.layers.map(objectsOf)
    ).map((path): Mount => ({ type: 'read', path })),
    ...(confinement.inputs ? [{ type: 'read', path: inputs } as const] : []),
    ...worktree.tools.flatMap(({ folder: path }): Mount[] => (path ? [{ type: 'read', path }] : [])),
    { type: 'write', path: tree },
    { type: 'write', path: compilerCache },
  ];
  const { hasNamespaces } = sandbox;
  const seenHome = hasNamespaces ? home : join(folder, 'home');
  if (!hasNamespaces) {
    await layHome(seenHome, home, mounts);
    // Seatbelt judges even a descriptor that is open already by its path.
    mounts.push({ type: 'write', path: seenHome }, { type: 'write', path: bare.pipePath });
  }
  // The worker's CARGO_HOME and GOPATH would point past the caches that are mounted in the home folder.
  const { CARGO_HOME, ...rest } = env;
  const asNobody = confinement.hasServices && process.getuid?.() === 0;
  const open = hasNamespaces ? openGateway : openSharedGateway;
  const gateway =
    mayInstall && !network ? await open(listHosts(confinement, scrubbed), confinement.env) : undefined;
  const words = await sandbox
    .wrap({ mounts, network, cwd: tree, asNobody, ports: gateway?.ports })
    .catch((error) => {
      gateway?.close();
      throw error;
    });
  return {
    ...bare,
    env: {
      ...rest,
      ...gateway?.env,
      HOME: seenHome,
      GOPATH: join(seenHome, relative(home, goPathOf(confinement.env))),
      // Gradle writes locks beside its downloads, so it cannot share a read-only cache.
      GRADLE_USER_HOME: join(compilerCache, 'gradle'),
      // Java goes by the user's account, not by HOME.
      MAVEN_OPTS: `-Duser.home=${seenHome} ${env.MAVEN_OPTS ?? ''} ${gateway?.javaOptions ?? ''}`,
      ...(gateway && { GRADLE_OPTS: `${env.GRADLE_OPTS ?? ''} ${gateway.javaOptions}` }),
      CARGO_NET_OFFLINE: String(!mayInstall),
      // Java ignores TMPDIR, and reaches 127.0.0.1 by an IPv6 address that Seatbelt does not take for the loopback.
      ...(!hasNamespaces && {
        JAVA_TOOL_OPTIONS: `-Djava.io.tmpdir=${env.TMPDIR} -Djava.net.preferIPv4Stack=true ${env.JAVA_TOOL_OPTIONS ?? ''}`,
      }),
    },
    gateway,
    sandbox: words,
    hasNamespaces,
  };
}

/** Where nothing can be mounted, a link does. Its folder is this process's alone, and goes when that ends. */
function shorten(tmp: string): string {
  if (tmp.length <= LONGEST_TMP) return tmp;
  if (!links) {
    const made = mkdtempSync('/tmp/specmill-');
    process.once('exit', () => rmSync(made, { recursive: true, force: true }));
    links = made;
  }
  const link = join(links, createHash('sha256').update(tmp).digest('hex').slice(0, 10));
  if (!existsSync(link)) symlinkSync(tmp, link);
  return link;
}

function listHosts({ env, rules, configs = [] }: Confinement, commandsEnv: Environment): string[] {
  return [...listRegistries(commandsEnv, [...readInstallerConfigs(env), ...configs]), ...rules.hosts];
}

function writeInputs(folder: string, inputs: Record<string, string>): Record<string, string> {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
  return Object.fromEntries(
    Object.entries(inputs).map(([name, text]) => {
      if (!/^[A-Za-z_]\w*$/.test(name)) throw new Error(`"${name}" cannot be the name of a variable.`);
      writeFileSync(join(folder, name), text);
      return [name, join(folder, name)];
    }),
  );
}
