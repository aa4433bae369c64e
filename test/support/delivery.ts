import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { startGitHub } from '../stand-ins/github/server.ts';
import { startLinear } from '../stand-ins/linear/server.ts';
import { createRepo } from './repo.ts';

const REMOTE_URL = 'https://github.invalid/acme/shop.git';

/** A checkout whose GitHub remote is a second local repository, and stand-ins for GitHub and Linear. */
export async function startServices() {
  const config = { retry: { baseDelaySeconds: 0.02, maxDelaySeconds: 0.05 } };
  const repo = await createRepo({ 'README.md': 'hi\n', 'specmill.config.json': JSON.stringify(config) });
  const remote = await createRepo(null);
  await remote.git('pull', '--quiet', repo.path, 'main');
  await repo.git('remote', 'add', 'origin', REMOTE_URL);

  const home = join(remote.path, '..');
  await writeFile(
    join(home, '.gitconfig'),
    `[url "${remote.path}"]\n\tinsteadOf = ${REMOTE_URL}\n[protocol "https"]\n\tallow = never\n`,
  );
  const [github, linear] = await Promise.all([startGitHub(remote), startLinear()]);
  const env = { HOME: home, ...github.env, ...linear.env };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  return { repo, remote, github, linear, env };
}
