import { bigint, customType, doublePrecision, pgSchema, timestamp } from 'drizzle-orm/pg-core';

export const specmill = pgSchema('specmill');

/** Text from outside. Postgres rejects NUL, which a spec, a reply or a check's output can hold. */
export const prose = customType<{ data: string }>({
  dataType: () => 'text',
  toDriver: (value) => value.replaceAll('\0', '\uFFFD'),
});

export const bytes = customType<{ data: Buffer; driverData: Uint8Array }>({
  dataType: () => 'bytea',
  fromDriver: (value) => Buffer.from(value),
});

export const instant = () => timestamp({ withTimezone: true });

const tokens = () => bigint({ mode: 'number' }).notNull().default(0);

export const usageColumns = () => ({
  inputTokens: tokens(),
  outputTokens: tokens(),
  cacheReadTokens: tokens(),
  cacheWriteTokens: tokens(),
  /** Null once a call's price was unknown. */
  costUsd: doublePrecision().default(0),
});
