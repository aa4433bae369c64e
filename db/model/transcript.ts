import { count, eq, type SQLWrapper, sql } from 'drizzle-orm';
import type { Spend } from '../../core/model/cost.ts';
import { textOf } from '../../core/model/messages.ts';
import type { Transcript } from '../../core/model/transcript.ts';
import type { Db } from '../base/store.ts';
import { calls, conversations } from '../schema/model.ts';
import { attempts } from '../schema/tasks.ts';
import { findAttemptConversation } from './conversations.ts';

/** Null for an attempt that never came to the model. */
export async function readTranscript(db: Db, attemptId: number): Promise<Transcript | null> {
  const conversation = await findAttemptConversation(db, attemptId);
  if (!conversation) return null;
  const { model, system, opening } = conversation;
  const made = conversation.calls.map(
    ({ id, conversationId, metOutage, cutForBudget, endedAt, ...call }) => call,
  );
  return { model, system, prompt: textOf(opening), calls: made };
}

export interface AttemptSpend extends Spend {
  calls: number;
}

/** What each of a task's attempts used, by the attempt's id. One that made no call is absent. */
export async function readAttemptSpend(db: Db, taskKey: number): Promise<Map<number, AttemptSpend>> {
  const total = (column: SQLWrapper) => sql`sum(${column})`.mapWith(Number);
  const rows = await db
    .select({
      attemptId: attempts.id,
      calls: count(),
      inputTokens: total(calls.inputTokens),
      outputTokens: total(calls.outputTokens),
      cacheReadTokens: total(calls.cacheReadTokens),
      cacheWriteTokens: total(calls.cacheWriteTokens),
      costUsd: sql<
        number | null
      >`case when count(${calls.costUsd}) = count(*) then sum(${calls.costUsd}) end`,
    })
    .from(attempts)
    .innerJoin(conversations, eq(conversations.attemptId, attempts.id))
    .innerJoin(calls, eq(calls.conversationId, conversations.id))
    .where(eq(attempts.taskKey, taskKey))
    .groupBy(attempts.id);
  return new Map(rows.map(({ attemptId, ...spend }) => [attemptId, spend]));
}
