// Compiles the source into dist/ and copies the files that it reads at run time beside it.
import { chmodSync, cpSync, readFileSync, rmSync } from 'node:fs';
import { execaSync } from 'execa';

const { include } = JSON.parse(readFileSync('tsconfig.json', 'utf8'));
const folders = include.filter((entry) => !entry.endsWith('.ts'));

rmSync('dist', { recursive: true, force: true });
const { exitCode } = execaSync('tsc', { preferLocal: true, stdio: 'inherit', reject: false });
for (const folder of folders) {
  cpSync(folder, `dist/${folder}`, { recursive: true, filter: (path) => !path.endsWith('.ts') });
}
chmodSync('dist/cli/main.js', 0o755);
process.exitCode = exitCode;

try {
  await (await import('../dist/db/embedded/data-folder.js')).writeSeed();
} catch (error) {
  console.warn(`The embedded store's seed was not made, so its first start will be slower: ${error.message}`);
}
