import { existsSync } from 'node:fs';
import { findSeedPath } from '../../db/embedded/layout.ts';

/** Without the seed, each embedded test would spend seconds on initdb. */
export default async function setup(): Promise<void> {
  if (!existsSync(findSeedPath())) await (await import('../../db/embedded/data-folder.ts')).writeSeed();
}
