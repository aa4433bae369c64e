import { createRequire } from 'node:module';
import { posix } from 'node:path';
import picomatch from 'picomatch';
import * as z from 'zod';
import { listScriptChecks, type ScriptCheck } from './node-scripts.ts';
import { dependenciesOf, type PackageJson, parsePackage } from './package-json.ts';
import { choosePackageManager, installCommand } from './package-manager.ts';
import type { Folder, Toolchain } from './toolchain.ts';

export const JS_TEST = /\.(test|spec)\.[cm]?[jt]sx?$|(^|\/)(__tests?__|tests?)\/[^/]+\.[cm]?[jt]sx?$/;
const RUNNERS = { vitest: 'vitest run', jest: 'jest', mocha: 'mocha', ava: 'ava' };
const LOCKED = ['package-lock.json', 'pnpm-lock.yaml', 'pnpm-workspace.yaml', 'yarn.lock'];

export const node: Toolchain = {
  name: 'Node',
  needed: 'always',
  marks: /^package\.json$/,
  owns: (folder, path, nested) => !nested.names.has('pnpm-workspace.yaml') && matchMembers(folder)(path),
  detect(folder) {
    if (!folder.names.has('package.json')) return null;
    const manifest = parsePackage(folder.read('package.json'));
    const manager = choosePackageManager(folder, manifest);
    const tools = manager.name === 'npm' ? [] : [manager];
    const setup = [installCommand(manager, folder)];
    // The installer says what is wrong with a manifest better than we could.
    if (!manifest) return { checks: [], setup, hasTests: false, tools };

    const checks = listChecks(folder, manifest, manager.name);
    const needsInstall =
      dependenciesOf(manifest).length > 0 ||
      manifest.workspaces !== null ||
      LOCKED.some((name) => folder.names.has(name));
    return {
      checks: checks.map(({ command }) => command),
      setup: needsInstall ? setup : [],
      hasTests: checks.some(isTest),
      tools,
    };
  },
};

const isTest = ({ kind }: ScriptCheck) => kind === 'test';

/** The package's scripts. With none that tests, its members' too, or else the runner that it depends on. */
function listChecks(folder: Folder, manifest: PackageJson, manager: string): ScriptCheck[] {
  const own = listScriptChecks(manager, manifest.scripts);
  if (own.some(isTest)) return own;
  const ofMembers = listMembers(folder)
    .flatMap(({ dir, scripts }) => listScriptChecks(manager, scripts, dir))
    .filter(({ kind }) => !own.some((check) => check.kind === kind));
  const runner = ofMembers.some(isTest) ? null : findRunner(folder, manifest, manager);
  return [...own, ...ofMembers, ...(runner ? [{ kind: 'test', command: runner }] : [])];
}

function findRunner(folder: Folder, manifest: PackageJson, manager: string): string | null {
  const tests = folder.find(JS_TEST);
  if (tests.length === 0) return null;
  const runner = Object.entries(RUNNERS).find(([name]) => dependenciesOf(manifest).includes(name))?.[1];
  if (runner) return `${manager === 'yarn' ? 'yarn' : 'npx'} ${runner}`;
  if (manager === 'bun') return 'bun test';
  return tests.some((path) => folder.read(path).includes('node:test')) ? 'node --test' : null;
}

/** Each after the members that it depends on, since it may need what they build. */
function listMembers(folder: Folder): (PackageJson & { dir: string })[] {
  const isMember = matchMembers(folder);
  const members = folder
    .find(/\/package\.json$/)
    .filter((path) => isMember(posix.dirname(path)))
    .flatMap((path) => {
      const manifest = parsePackage(folder.read(path));
      return manifest ? [{ ...manifest, dir: posix.dirname(path) }] : [];
    });
  const seen = new Set<PackageJson>();
  const visit = (member: (typeof members)[number]): typeof members => {
    if (seen.has(member)) return [];
    seen.add(member);
    const needs = new Set(dependenciesOf(member));
    return [...members.filter(({ name }) => needs.has(name)).flatMap(visit), member];
  };
  return members.flatMap(visit);
}

function matchMembers(folder: Folder): (path: string) => boolean {
  const globs = [...readPnpmMembers(folder), ...(parsePackage(folder.read('package.json'))?.workspaces ?? [])]
    .map((glob) => glob.replace(/^(!?)\.\/|\/+$/g, '$1'))
    .filter((glob) => !/^!?$/.test(glob));
  const ignore = globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1));
  return picomatch(
    globs.filter((glob) => !glob.startsWith('!')),
    { ignore },
  );
}

function readPnpmMembers(folder: Folder): string[] {
  const text = folder.read('pnpm-workspace.yaml');
  if (text === '') return [];
  const { parse }: typeof import('yaml') = createRequire(import.meta.url)('yaml');
  try {
    const workspace: unknown = parse(text, { logLevel: 'error' });
    return z.object({ packages: z.array(z.string()) }).parse(workspace).packages;
  } catch {
    return [];
  }
}
