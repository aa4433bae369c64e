import type { Request, Response } from 'express';
import * as z from 'zod';
import { toDotPath } from 'zod/v4/core';
import { Refusal } from '../../core/base/errors.ts';
import type { Context } from './context.ts';

/** What a route takes. Each part is validated before the route runs. */
interface Inputs {
  params?: z.ZodObject;
  query?: z.ZodObject;
  headers?: z.ZodObject;
  body?: z.ZodType;
}

interface Description<I extends Inputs, O extends z.ZodType> {
  name: string;
  method: 'get' | 'post';
  /** In Express's notation. */
  path: string;
  summary: string;
  takes: I;
  gives: O;
  /** The meaning of each status that is particular to the route. */
  statuses?: Record<number, string>;
}

/** One definition yields the handler, its validation and its part of the OpenAPI document. */
export interface Route extends Description<Inputs, z.ZodType> {
  answer(context: Context, request: Request, response: Response): Promise<unknown>;
}

type Parsed<I> = { [Part in keyof I]: z.output<I[Part]> };

const PLACES = { params: 'path', query: 'query', headers: 'headers', body: 'body' };

export function defineRoute<I extends Inputs, O extends z.ZodType>(
  description: Description<I, O>,
  answer: (context: Context, input: Parsed<I>, response: Response) => Promise<z.output<O>>,
): Route {
  const parts = Object.entries(description.takes) as [keyof Inputs, z.ZodType][];
  return {
    ...description,
    answer(context, request, response) {
      const input = parts.map(([part, schema]) => [
        part,
        parseInput(schema, request[part] ?? {}, PLACES[part]),
      ]);
      return answer(context, Object.fromEntries(input), response);
    },
  };
}

export function parseInput<S extends z.ZodType>(schema: S, value: unknown, place: string): z.output<S> {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const problems = result.error.issues
    .slice(0, 10)
    .map(({ path, message }) => `${toDotPath([place, ...path])}: ${message}`);
  const option = place === PLACES.body ? result.error.issues[0]?.path[0]?.toString() : undefined;
  throw new Refusal(problems.join('\n'), { option });
}

/** Postgres rejects NUL in a query's parameters, and nothing that it holds is named with one. */
export const nameSchema = z.string().regex(/^[^\0]*$/, 'Expected text without NUL');
export const buildParams = z.object({ id: nameSchema });
export const taskParams = buildParams.extend({ taskId: nameSchema });
