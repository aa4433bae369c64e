import { spawnSync } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { testsEverything } from '../../support/everything.ts';
import { createRepo } from '../../support/repo.ts';

/** With this project's compiler, and the system's Python ahead of any other. */
export const PATH = [
  fileURLToPath(new URL('../../../node_modules/.bin', import.meta.url)),
  join(process.execPath, '..'),
  '/usr/bin',
  process.env.PATH,
].join(':');

export const hasPytest =
  testsEverything || spawnSync('python3', ['-c', 'import pytest'], { env: { PATH } }).status === 0;

/** A TypeScript project whose one dependency is a tarball in the repository. It has no .gitignore. */
export async function createTypeScriptProject() {
  const dependency = await createRepo({
    'package/package.json': '{"name": "double", "version": "1.0.0"}',
    'package/index.js': 'exports.double = (n) => n * 2;',
    'package/index.d.ts': 'export declare function double(n: number): number;',
  });
  await execa('tar', ['czf', 'double.tgz', 'package'], { cwd: dependency.path });
  return createRepo({
    'double.tgz': await readFile(join(dependency.path, 'double.tgz')),
    '.npmrc': 'offline=true\n',
    'package.json': JSON.stringify({
      scripts: { build: 'tsc', test: 'node dist/main.js' },
      dependencies: { double: 'file:double.tgz' },
    }),
    'tsconfig.json':
      '{"compilerOptions": {"module": "nodenext", "rootDir": "src", "outDir": "dist", "types": []}}',
    'src/main.ts': "import { double } from 'double';\nif (double(2) !== 4) throw new Error('wrong');\n",
  });
}

export function createPythonProject() {
  return createRepo({
    'pyproject.toml': '[project]\nname = "calc"\nversion = "1"\n',
    'calc/__init__.py': 'def add(a, b):\n    return a + b\n',
    'tests/unit/test_add.py': 'from calc import add\n\ndef test_add():\n    assert add(1, 2) == 3\n',
  });
}
