// What is exported here is promised, so it is little.
export type { Build } from './core/build.ts';
export type { BuildOptionsInput as BuildOptions } from './core/build-options.ts';
export type { Plan } from './core/plan.ts';
export { executeSpecification } from './processors/execute.ts';
export { parsePlan } from './producer/plan/parse.ts';
