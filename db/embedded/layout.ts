import { createHash } from 'node:crypto';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { readMigrations } from '../base/migrate.ts';

const require = createRequire(import.meta.url);

/** Changes when the embedded store's files or tables would. Both libraries are pinned exactly. */
export function readLayout(): string {
  const { dependencies }: { dependencies: Record<string, string> } = require('specmill/package.json');
  const parts = [
    dependencies['@electric-sql/pglite'],
    dependencies.bullmq,
    ...readMigrations().map(({ hash }) => hash),
  ];
  return createHash('sha256').update(parts.join()).digest('hex').slice(0, 16);
}

/** A snapshot of an empty store, which the build makes. Loading it is several times quicker than initdb. */
export function findSeedPath(): string {
  return join(dirname(require.resolve('specmill/package.json')), 'dist', 'seeds', `${readLayout()}.gz`);
}
