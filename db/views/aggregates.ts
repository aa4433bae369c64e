import { type SQL, type SQLWrapper, sql } from 'drizzle-orm';

export function countWhere(condition: SQLWrapper | undefined): SQL<number> {
  return sql`count(*) filter (where ${condition})`.mapWith(Number);
}

export function sumOf(value: SQLWrapper): SQL<number> {
  return sql`coalesce(sum(${value}), 0)`.mapWith(Number);
}

/** Null while either end is. Never negative, though the ends may come from two pods' clocks. */
export function secondsBetween(start: SQLWrapper, end: SQLWrapper): SQL {
  return sql`extract(epoch from ${end} - least(${start}, ${end}))`;
}
