import type { Verdict } from './verdict.ts';

/** Tools that a project installs for itself, so that a task can bring them. */
const INSTALLABLE = new Set([
  ...['tsc', 'tsx', 'ts-node', 'vitest', 'jest', 'mocha', 'ava', 'eslint', 'biome', 'prettier', 'playwright'],
  ...['vite', 'next', 'pytest', 'ruff', 'mypy', 'pyright', 'flake8', 'black', 'tox', 'coverage'],
]);

/** As bash, dash, env and pyenv word it. A name with a slash is a file, which a task can create. */
const NOT_FOUND = [
  /: ([\w.+-]{1,80}): (?:command )?not found$/m,
  /^(?:\/usr\/bin\/)?env: ['‘]?([\w.+-]{1,80})['’]?: No such file or directory$/m,
];

/** The program whose absence failed a command, if that is what happened. */
export function findMissingProgram({ command, exitCode, output }: Verdict): string | null {
  if (exitCode === 127) return NOT_FOUND.map((pattern) => pattern.exec(output)?.[1]).find(Boolean) ?? null;
  const module = exitCode === 1 ? /python[\d.]*: No module named (\w+)$/m.exec(output)?.[1] : undefined;
  return module && isInstallable(module) && command.includes(`-m ${module}`) ? module : null;
}

export function isInstallable(program: string): boolean {
  return INSTALLABLE.has(program);
}
