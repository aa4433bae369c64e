// Makes dist/: the library with its types, the CLI, and the seed of the embedded store.
import { rmSync } from 'node:fs';
import { execaSync } from 'execa';
import { bundleCli } from './bundle.mjs';

rmSync('dist', { recursive: true, force: true });
process.exitCode = execaSync('tsc', { preferLocal: true, stdio: 'inherit', reject: false }).exitCode;
rmSync('dist/cli', { recursive: true, force: true });
await bundleCli('dist');

try {
  await (await import('../dist/db/embedded/data-folder.js')).writeSeed();
} catch (error) {
  console.warn(`The embedded store's seed was not made, so its first start will be slower: ${error.message}`);
}
