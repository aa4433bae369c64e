// What the fixtures hold. The repository has a URL that is the same on every machine.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { writes } from '../stand-ins/model/replies.ts';

export const REPO_URL = 'https://git.invalid/project.git';

/** Makes git, in the given home, find the repository at its URL. */
export function locateRepoAt(home: string, path: string): Promise<void> {
  return writeFile(join(home, '.gitconfig'), `[url "file://${path}"]\n\tinsteadOf = ${REPO_URL}\n`);
}

/** The first attempt at Task 1 is wrong. */
export function reply(request: any) {
  const text = request.taskId === '1' && request.attempt === 1 ? 'wrong\n' : 'right\n';
  return writes(request, { [`${request.taskId}.txt`]: text });
}
