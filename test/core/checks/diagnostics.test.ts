import { expect, test } from 'vitest';
import { readDiagnostics } from '../../../core/checks/results/diagnostics.ts';

test.each([
  ['tsc', 'a.ts', 'a.ts(12,3): error TS1: wrong'],
  ['tsc', 'a.ts', 'a.ts:12:3 - error TS1: wrong'],
  ['ruff', 'a.py', 'a.py:12:3: F401 [*] wrong'],
  ['mypy', 'a.py', 'a.py:12:3:14:5: error: wrong  [misc]'],
  ['go', './a.go', './a.go:12:3: wrong'],
  ['cargo', 'src/a.rs', 'error[E0308]: wrong\n --> src/a.rs:12:3'],
  ['maven', '/A.java', '[ERROR] /A.java:[12,3] wrong\n[INFO] BUILD FAILURE'],
  ['gradle', '/A.java', '/A.java:12: error: wrong'],
  ['gradle', '/A.kt', 'e: file:///A.kt:12:3 wrong'],
] as const)("%s's error in %s has its line, apart from its message", (tool, file, output) => {
  expect(readDiagnostics(tool, output)).toMatchObject([{ file, line: 12, message: 'wrong' }]);
});
