import type { Mirror } from '../../adapters/git/base/mirror.ts';
import { isDirty, uncommittedChange } from '../../adapters/git/checkout/repository.ts';
import { Refusal } from '../../core/base/errors.ts';
import type { BuildOptions } from '../../core/config/build-options.ts';
import type { PackRow } from '../../db/train/packs.ts';

export type Snapshot = Omit<PackRow, 'buildId'>;

/** Commits a checkout's uncommitted changes in the mirror, or warns that the build leaves them out. */
export async function readWorkInProgress(
  checkout: string | null,
  mirror: Mirror,
  head: string,
  { includeWip, base }: Partial<Pick<BuildOptions, 'includeWip' | 'base'>>,
): Promise<{ snapshot: Snapshot | null; warnings: string[] }> {
  if (!includeWip) {
    const dirty = checkout !== null && base === undefined && (await isDirty(checkout));
    const warning =
      'The checkout has uncommitted changes, and the build starts from HEAD. --include-wip starts from them.';
    return { snapshot: null, warnings: dirty ? [warning] : [] };
  }
  if (checkout === null || base !== undefined) {
    throw new Refusal(
      '--include-wip starts from the files of a checkout. Give it a path as --repo, and no --base.',
      { option: 'includeWip' },
    );
  }
  const message = 'chore(wip): checkpoint uncommitted work\n';
  const { commit, pack } = await mirror.commit(await uncommittedChange(checkout, head), {
    message,
    date: new Date(),
  });
  return { snapshot: pack && { commit, parent: head, pack }, warnings: [] };
}
