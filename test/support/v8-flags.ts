/**
 * Tests run much code a few times each, so V8's optimizing compilers cost more than they save. The memory
 * that they leave behind also slows every fork, and tests start git tens of thousands of times.
 */
export const V8_FLAGS = [
  '--no-opt',
  '--liftoff-only',
  '--no-flush-bytecode',
  '--min-semi-space-size=16',
  '--initial-old-space-size=256',
];
