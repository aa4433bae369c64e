import type { Failure } from '../base/failure.ts';
import type { Config } from '../config/config.ts';
import type { Change } from '../files/change.ts';
import type { Spec, Task } from '../plan/plan.ts';
import type { Account } from './ending.ts';

/** All that the build knows which bears on one attempt at a task. */
export interface Assignment {
  /** The same for every task of the build. */
  build: {
    id: string;
    title: string;
    spec: Spec;
    packages: string[];
    config: Config;
    baseCommit: string;
  };
  task: Task;
  attempt: number;
  /** What the attempt builds on: the branch's tip, or a dependency's candidate. */
  commit: string;
  /** What the task's dependencies landed, and theirs, nearest first. A direct one is at distance 1. */
  landed: (Account & { id: string; title: string; distance: number; paths: string[] })[];
  /** Tasks that are not done, and that the build will not do. */
  leftOut: { id: string; title: string; reason: string }[];
  /** The last edits of an earlier attempt, relative to the commit that it started from. */
  previousChange: Change | null;
  /** What the model last said of those edits. */
  previousAccount: Account | null;
  /** The task can be done with no edit of the model's, or something later rules on that. */
  mayEditNothing: boolean;
  /** Why earlier attempts were found wanting, oldest first. */
  failures: Failure[];
  /** From the person who asked for another try. */
  hint: string | null;
  /** The project's checks that can fail this task. */
  projectChecks: string[];
  /** The files whose tests, types or lint failed before the build, and still do. */
  excused: string[];
  /** Project checks that are red and must pass before the build ends. */
  owed: { command: string; output: string }[];
}
