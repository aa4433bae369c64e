import * as z from 'zod';

export const holdersSchema = z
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
