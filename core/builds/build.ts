import * as z from 'zod';
import { tallySchema } from '../checks/tally.ts';
import { taskFileSchema } from '../plan/plan.ts';

export const buildStatusSchema = z.enum(['queued', 'running', 'completed', 'partial', 'failed', 'cancelled']);

export const taskStatusSchema = z.enum([
  'pending',
  'running',
  'completed',
  'failed',
  'escalated',
  'blocked',
  'skipped',
  'cancelled',
]);

export const usageSchema = z.object({
  inputTokens: z.number(),
  outputTokens: z.number(),
  cacheReadTokens: z.number(),
  cacheWriteTokens: z.number(),
});

/** How it is known that a task is done, and what speaks against that. */
export const assessmentSchema = z.object({
  evidence: z
    .enum(['proved', 'checked', 'none'])
    .nullable()
    .describe('Null until the task has landed and its tests have been run without its change.'),
  proof: z.string().nullable().describe('The test or check that fails without the change.'),
  doubts: z.array(z.string()).describe('What looks unfinished, and what the review found unmet.'),
  review: z.enum(['passed', 'doubted']).nullable().describe('Null if there was no review.'),
});

/** How many landed tasks have each grade. A doubt outweighs any evidence, so that each task is counted once. */
export const gradesSchema = z.object({
  proved: z.number().int(),
  checked: z.number().int(),
  unchecked: z.number().int(),
  doubted: z.number().int(),
});

export const taskResultSchema = z.object({
  taskId: z.string(),
  title: z.string(),
  files: z.array(taskFileSchema),
  status: taskStatusSchema,
  attempts: z.number().int(),
  verified: z.boolean(),
  commit: z.string().nullable(),
  generatedCode: z.string().nullable().describe('The last attempt, as a unified diff.'),
  validationOutput: z.string().nullable(),
  error: z.string().nullable(),
  note: z.string().nullable().describe('Why the task was skipped, or what went unverified.'),
  summary: z
    .string()
    .nullable()
    .describe('What the author of the change said of it. Null until it has landed.'),
  caveats: z.array(z.string()).describe('What the model wants the user to know.'),
  ...assessmentSchema.shape,
});

/** The public record of a build, less its results. */
export const buildSummarySchema = z.object({
  buildId: z.string(),
  specId: z.string(),
  specPath: z.string(),
  title: z.string(),
  repo: z.string(),
  branch: z.string(),
  baseBranch: z.string().nullable().describe('The branch that the build started from, where one is known.'),
  squash: z.boolean(),
  baseCommit: z.string(),
  headCommit: z.string(),
  status: buildStatusSchema,
  tasksTotal: z.number().int(),
  tasksCompleted: z.number().int(),
  tasksFailed: z.number().int().describe('Failed and escalated.'),
  grades: gradesSchema.describe('Of the tasks that have landed, and whose evidence is known.'),
  tasksSkipped: z.number().int(),
  tests: tallySchema.nullable().describe("The project's tests on the tip. Null where no check names them."),
  createdAt: z.iso.datetime(),
  duration: z.number().describe('Milliseconds from enqueue to end, or to now.'),
  usage: usageSchema,
  costUsd: z.number().nullable().describe("Null where the model's price is unknown."),
  budgetUsd: z.number().nullable(),
  overBudget: z.boolean().describe('The budget stopped it, so a resume needs a larger one.'),
  agent: z.string().nullable().describe('The program of `run --with`, whose spending is not counted.'),
  pullRequestUrl: z.string().nullable(),
  error: z.string().nullable(),
  warnings: z.array(z.string()),
});

export const buildSchema = buildSummarySchema.extend({ results: z.array(taskResultSchema) });

export type BuildStatus = z.infer<typeof buildStatusSchema>;
export type TaskStatus = z.infer<typeof taskStatusSchema>;
export type Usage = z.infer<typeof usageSchema>;
export type Assessment = z.infer<typeof assessmentSchema>;
export type Grades = z.infer<typeof gradesSchema>;
export type TaskResult = z.infer<typeof taskResultSchema>;
export type BuildSummary = z.infer<typeof buildSummarySchema>;
export type Build = z.infer<typeof buildSchema>;

interface Tips {
  baseCommit: string;
  headCommit: string;
  pushedCommit: string | null;
  options: { squash: boolean };
}

export function assessmentOf({ evidence, proof, doubts, review }: Assessment): Assessment {
  return { evidence, proof, doubts, review };
}

export function isActive(status: BuildStatus): boolean {
  return status === 'queued' || status === 'running';
}

/** Where the build last left its branch. Under `--squash`, what has landed can be ahead of it. */
export function deliveredTip(build: Tips): string {
  return build.pushedCommit ?? build.baseCommit;
}

/** The commit that stands for a build's work. Of a squashed build, the repository has only what was delivered. */
export function resultCommit(build: Tips): string {
  return build.options.squash ? deliveredTip(build) : build.headCommit;
}

/** Whether work has landed that the branch will get only with the next squash. */
export function awaitsSquash(build: Tips): boolean {
  return resultCommit(build) !== build.headCommit;
}

export function isSettled(status: TaskStatus): boolean {
  return status !== 'pending' && status !== 'running';
}

/** The statuses of a task that has given up. */
export const STUCK: TaskStatus[] = ['failed', 'escalated'];

export function isStuck(status: TaskStatus): boolean {
  return STUCK.includes(status);
}

/** Whether to offer a resume of a build that has ended. Where only stuck tasks are left, it would end at once. */
export function isWorthResuming(status: BuildStatus, tasks: readonly { status: TaskStatus }[]): boolean {
  if (status === 'completed') return false;
  const isUnfinished = tasks.some((task) => task.status === 'pending' || task.status === 'cancelled');
  return isUnfinished || status === 'cancelled' || !tasks.some((task) => isStuck(task.status));
}

/** Whether a task's dependents may start. */
export function isMet(status: TaskStatus): boolean {
  return status === 'completed' || status === 'skipped';
}
