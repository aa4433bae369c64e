import { sql } from 'drizzle-orm';
import {
  boolean,
  doublePrecision,
  index,
  integer,
  json,
  primaryKey,
  text,
  unique,
  uniqueIndex,
} from 'drizzle-orm/pg-core';
import type { Reply, UserBlock } from '../../core/model/messages.ts';
import { buildReference } from './builds.ts';
import { instant, prose, specmill, usageColumns } from './columns.ts';
import { attempts } from './tasks.ts';

/** A system prompt, stored once however many conversations open with it. */
export const prefixes = specmill.table(
  'model_prefixes',
  {
    buildId: buildReference(),
    /** Of the model and the prompt, as each model has a cache of its own. */
    hash: text().notNull(),
    system: json().$type<string[]>().notNull(),
    /** Until then, one request is out to put it in the provider's cache. */
    warmingUntil: instant(),
    /** Until then, it is there. */
    warmUntil: instant(),
  },
  (table) => [primaryKey({ columns: [table.buildId, table.hash] })],
);

/** One for each attempt, and one for each question. */
export const conversations = specmill.table(
  'model_conversations',
  {
    id: integer().primaryKey().generatedAlwaysAsIdentity(),
    buildId: buildReference(),
    name: prose().notNull(),
    attemptId: integer().references(() => attempts.id, { onDelete: 'cascade' }),
    model: text().notNull(),
    prefixHash: text().notNull(),
    opening: json().$type<UserBlock[]>().notNull(),
    /** The outage that it is waiting out: since when, how often it has met it, and in which flow. */
    outageSince: instant(),
    outageStrikes: integer().notNull().default(0),
    outageEpoch: integer(),
  },
  (table) => [unique().on(table.buildId, table.name), index().on(table.attemptId)],
);

/** Every request that was sent. Those with a reply are the conversation's turns. */
export const calls = specmill.table(
  'model_calls',
  {
    /** Chosen by the caller, so that a store that is tried again counts once. */
    id: text().primaryKey(),
    conversationId: integer()
      .notNull()
      .references(() => conversations.id, { onDelete: 'cascade' }),
    turn: integer().notNull(),
    /** The message that the reply answers. Empty for the opening, and for a call with no reply. */
    sent: json().$type<UserBlock[]>().notNull(),
    reply: json().$type<Reply>(),
    error: prose(),
    /** It met an outage, so its time does not count against the attempt. */
    metOutage: boolean().notNull(),
    /** Its reply reached a limit that the budget had lowered, so whoever goes on asks at the full one. */
    cutForBudget: boolean().notNull().default(false),
    ...usageColumns(),
    durationMs: integer().notNull(),
    endedAt: instant().notNull().defaultNow(),
  },
  (table) => [
    index().on(table.conversationId),
    uniqueIndex('model_calls_turn')
      .on(table.conversationId, table.turn)
      .where(sql`${table.reply} is not null`),
  ],
);

/** The worst case of a call in flight. One that has expired stays, and counts as spent. */
export const reservations = specmill.table(
  'model_reservations',
  {
    callId: text().primaryKey(),
    buildId: buildReference(),
    usd: doublePrecision().notNull(),
    expiresAt: instant().notNull(),
  },
  (table) => [index().on(table.buildId)],
);

/** What holds back all the generate workers under one queue prefix, to which any provider but Anthropic adds its name. */
export const throttles = specmill.table('model_throttles', {
  queuePrefix: text().primaryKey(),
  pausedUntil: instant(),
  pauseReason: prose(),
  /** The earliest time for the next request, under `requestsPerMinute`. */
  nextRequestAt: instant(),
});

export type CallRow = typeof calls.$inferSelect;
