import { expect, test } from 'vitest';
import { findSyntaxErrors } from '../../../adapters/syntax/errors.ts';
import { topLevelNames } from '../../../adapters/syntax/names.ts';

test.each([
  [
    'a.ts',
    'import x from "x";\nexport const a = 1, { b, k: c = 2 } = x;\nexport default function d() { let no; }\ninterface E {}\ntype F = 1;\nenum G {}',
    'a b c d E F G',
  ],
  ['a.tsx', 'export const A = () => <p>hi</p>;', 'A'],
  ['a.jsx', 'class A { no() {} }\nvar b = <A />;\nfunction* c() {}\nno.x = 1;', 'A b c'],
  ['a.py', 'import no\nA, b = 1, 2\n@no\ndef c():\n    no = 1\nclass D: pass\ne: int = 1\n', 'A b c D e'],
  [
    'a.go',
    'package no\nconst A, B = 1, 2\nvar (\n c int\n)\ntype D struct{}\nfunc (no D) E() {}\nfunc f() {}\n',
    'A B c D E f',
  ],
  ['a.rs', 'use no::x;\nconst A: u8 = 1;\npub struct B;\nimpl B { fn no() {} }\nfn c() {}\n', 'A B c'],
  ['A.java', 'package no;\nclass A { int no; }\ninterface B {}\n', 'A B'],
  ['a.cs', 'namespace No { class A {} }\n', 'A'],
  ['a.c', 'int a = 1;\nchar *b(int no) { return 0; }\ntypedef int C;\n', 'a b C'],
  ['a.rb', 'A = 1\nmodule B\n def no; end\nend\ndef c; end\n', 'A B c'],
  ['a.php', '<?php\nfunction a() {}\nclass B {}\n', 'a B'],
  ['a.sh', 'A=1\nb() { no=1; }\n', 'A b'],
])('%s is parsed', async (path, text, names) => {
  expect(await topLevelNames(path, text)).toEqual(names.split(' '));
  expect(await findSyntaxErrors(path, text)).toEqual([]);
  expect(await findSyntaxErrors(path, `${text}\n) = (;\n`)).not.toEqual([]);
});

test('JSON has comments only where they are usual, and YAML may be a template', async () => {
  expect(await findSyntaxErrors('tsconfig.json', '{\n// why\n"a": 1,}')).toEqual([]);
  expect(await findSyntaxErrors('package.json', '{\n// why\n}')).toEqual([
    { line: 2, message: 'invalid comment token' },
  ]);
  expect(await findSyntaxErrors('a.yml', 'a: 1\n---\nb: 1\nb: 2\n')).toMatchObject([{ line: 4 }]);
  expect(await findSyntaxErrors('a.yml', '{{- if .on }}\na: 1\n{{- end }}\n')).toEqual([]);
});

test('an unknown language has no errors and no names', async () => {
  expect([await findSyntaxErrors('a.zig', '('), await topLevelNames('a.zig', '(')]).toEqual([[], null]);
});
