import assert from 'node:assert/strict';
import { format } from '../src/format.mjs';

assert.equal(format(90_000), '1m30s');
