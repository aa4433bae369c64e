import assert from 'node:assert/strict';
import { read } from './src/read.mjs';
import { write } from './src/write.mjs';

const table = [
  ['say "hi"', 'two\r\nlines', ''],
  [' a ', ',', '"'],
];
assert.deepEqual(read(write(table)), table);
assert.equal(write([[' a ', '']]), ' a ,\r\n');
assert.deepEqual(read(''), []);
assert.deepEqual(read('a,'), [['a', '']]);
assert.throws(() => read('a,"b\n'), SyntaxError);
