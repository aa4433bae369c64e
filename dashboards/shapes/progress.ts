import * as z from 'zod';
import { buildSummarySchema, gradesSchema, taskStatusSchema } from '../../core/builds/build.ts';

const spanSchema = z.object({
  kind: z.enum(['generate', 'wait', 'check', 'stopped']),
  start: z.number().describe('Milliseconds since the build was enqueued.'),
  end: z.number().nullable().describe('Null while it goes on.'),
  failed: z.boolean(),
  ahead: z
    .array(z.string())
    .optional()
    .describe('The tasks that had not landed when this began on their commits.'),
});

const outlineSchema = z.object({
  taskId: z.string(),
  title: z.string(),
  status: taskStatusSchema,
  state: z
    .string()
    .describe("The status, or while the task runs, its attempt's state. `open` if an agent may claim it."),
  grade: gradesSchema.keyof().nullable().describe('Null until it has landed and its evidence is known.'),
  unverified: z.boolean().describe('It landed, but not every check counted.'),
  caveats: z.number().int(),
  note: z.string().nullable(),
  question: z.string().nullable().describe('What the model asked, if it waits for an answer.'),
  rescuedBy: z.string().nullable().describe('The fix that landed in its place.'),
  ahead: z
    .array(z.string())
    .describe('While it runs: the tasks that it builds on, and that have not landed yet.'),
  attempts: z.number().int(),
  dependsOn: z.array(z.string()),
  spans: z.array(spanSchema),
});

const holdersSchema = z
  .object({
    claimable: z.array(z.string()),
    claims: z.array(
      z.object({
        taskId: z.string(),
        agent: z.string(),
        state: z.enum(['held', 'expired', 'submitted']),
        expiresAt: z.iso.datetime(),
        stepsDone: z.number().int(),
        stepsTotal: z.number().int(),
      }),
    ),
  })
  .nullable()
  .describe('Who holds what. Null unless the build is external.');

export const progressSchema = z.object({
  seq: z.number().int().describe('Every event up to this one is reflected.'),
  build: buildSummarySchema,
  pushedCommit: z
    .string()
    .nullable()
    .describe('Where the build last left its branch. Null until the branch exists.'),
  awaitsSquash: z.boolean().describe('Work has landed that is not on the branch yet.'),
  stoppedMs: z.number().describe('How much of its duration the build was stopped, or had no worker.'),
  waiting: z.object({
    holdUps: z.array(z.string()),
    work: z.array(z.string()),
    isPaused: z.boolean().describe('Someone has paused a queue that it needs.'),
  }),
  canResume: z.boolean().describe('A resume would move it on, or send an update that it owes.'),
  flowPath: z.string().nullable().describe("The build's flow in Bull Board, while it is there."),
  earlierFlowPaths: z.array(z.string()).describe('Those that a resume, a retry or added tasks replaced.'),
  tasks: z.array(outlineSchema),
  concerns: z
    .array(z.object({ taskId: z.string(), title: z.string(), reasons: z.array(z.string()) }))
    .describe('The tasks to read first, the most pressing at the top.'),
  holders: holdersSchema,
  criticalPath: z.array(z.string()),
  train: z
    .array(
      z.object({ taskId: z.string(), commit: z.string(), state: z.enum(['queued', 'checking', 'checked']) }),
    )
    .describe('The next to land comes first.'),
});

export type Span = z.infer<typeof spanSchema>;
export type Outline = z.infer<typeof outlineSchema>;
export type Progress = z.infer<typeof progressSchema>;
