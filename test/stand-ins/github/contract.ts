// GitHub's published descriptions of its two APIs. The REST one is cut down by scripts/github-operations.ts.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { Ajv } from 'ajv';
import type { Request } from '../service.ts';

const require = createRequire(import.meta.url);
const readJson = (path: string | URL) => JSON.parse(readFileSync(path, 'utf8'));
const ajv = new Ajv({ strict: false, validateFormats: false });
const coercing = new Ajv({ strict: false, validateFormats: false, coerceTypes: true });
const { operations } = readJson(new URL('./fixtures/operations.json', import.meta.url));
const routes = operations.map((operation: any) => ({
  ...operation,
  pattern: new RegExp(`^${operation.path.replace(/\{(\w+)\}/g, '(?<$1>[^/]+)')}$`),
}));

// Loaded as Node loads it, so that the schema and its executor share one copy of graphql.
const { buildClientSchema, graphql } = require('graphql');
let schema: unknown;

/** Finds a REST request's operation. Throws if a parameter or a field is unknown, missing or of the wrong type. */
export function checkRest({ method, url, body }: Request): { operation: string; params: any } {
  const route = routes.find((each: any) => each.method === method && each.pattern.test(url.pathname));
  if (!route) throw new Error('No such operation. If it is new, add it to scripts/github-operations.ts.');
  const inPath = Object.entries<string>(route.pattern.exec(url.pathname).groups ?? {});
  const params = Object.fromEntries([
    ...inPath.map(([name, value]) => [name, decodeURIComponent(value)]),
    ...url.searchParams,
  ]);
  check(coercing, params, {
    properties: Object.fromEntries(route.parameters.map(({ name, schema }: any) => [name, schema])),
    required: route.parameters.filter(({ required }: any) => required).map(({ name }: any) => name),
  });
  check(ajv, body ?? {}, route.body);
  return { operation: route.id, params };
}

/** Runs a query on GitHub's schema. Throws if it or its variables are not valid there. */
export async function runGraphql({ query, variables }: any, rootValue: object) {
  schema ??= buildClientSchema(
    readJson(new URL('../../../node_modules/@octokit/graphql-schema/schema.json', import.meta.url)),
  );
  const { data, errors } = await graphql({ schema, source: query, variableValues: variables, rootValue });
  const unexpected = errors?.find((error: any) => !error.originalError?.type);
  if (unexpected) throw unexpected;
  return {
    data,
    errors: errors?.map(({ message, originalError }: any) => ({ message, type: originalError.type })),
  };
}

function check(validator: Ajv, value: unknown, shape: object): void {
  if (!validator.validate({ type: 'object', ...shape, additionalProperties: false }, value)) {
    throw new Error(validator.errorsText());
  }
}
