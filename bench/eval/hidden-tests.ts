import { copyFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';

const PERMISSION_FLAG = process.allowedNodeEnvironmentFlags.has('--permission')
  ? '--permission'
  : '--experimental-permission';

/**
 * Null if the hidden tests pass in `folder`, and else why not. They run the model's code, so they get no
 * environment, and Node lets them read only that folder.
 */
export async function runHiddenTests(caseFolder: string, folder: string): Promise<string | null> {
  await copyFile(join(caseFolder, 'hidden.mjs'), join(folder, 'hidden.mjs'));
  const args = [PERMISSION_FLAG, `--allow-fs-read=${folder}`, '--no-warnings', 'hidden.mjs'];
  const options = {
    cwd: folder,
    extendEnv: false,
    env: {},
    stdin: 'ignore',
    timeout: 30_000,
    reject: false,
  } as const;
  const { failed, timedOut, stderr } = await execa(process.execPath, args, options);
  if (timedOut) return 'timed out';
  return failed ? (/^\w*Error\b.*/m.exec(stderr)?.[0] ?? 'failed') : null;
}
