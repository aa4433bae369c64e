// GitHub's published descriptions of its two APIs.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { Ajv } from 'ajv';
import type { Request } from '../service.ts';

const require = createRequire(import.meta.url);
const readJson = (path: string | URL) => JSON.parse(readFileSync(path, 'utf8'));
const ajv = new Ajv({ strict: false, validateFormats: false });
const coercing = new Ajv({ strict: false, validateFormats: false, coerceTypes: true });
const api = readJson(require.resolve('@octokit/openapi/generated/api.github.com.json'));
const routes = Object.entries<any>(api.paths).map(([template, methods]) => ({
  pattern: new RegExp(
    `^${template.replace(/\{([^}]+)\}/g, (_, name) => `(?<${name.replaceAll('-', '_')}>[^/]+)`)}$`,
  ),
  methods,
}));

// Loaded as Node loads it, so that the schema and its executor share one copy of graphql.
const { buildClientSchema, graphql } = require('graphql');
let schema: unknown;

/** Finds a REST request's operation. Throws if a parameter or a field is unknown, missing or of the wrong type. */
export function checkRest({ method, url, body }: Request): { operation: string; params: any } {
  const route = routes.find(
    ({ pattern, methods }) => pattern.test(url.pathname) && methods[method.toLowerCase()],
  );
  if (!route) throw new Error('GitHub has no such route.');
  const { operationId, parameters = [], requestBody } = route.methods[method.toLowerCase()];
  const inPath = Object.entries(route.pattern.exec(url.pathname)!.groups ?? {});
  const params = Object.fromEntries([
    ...inPath.map(([name, value]) => [name, decodeURIComponent(value)]),
    ...url.searchParams,
  ]);
  const declared = parameters.map((each: any) =>
    each.$ref ? api.components.parameters[each.$ref.split('/').pop()] : each,
  );
  check(coercing, params, {
    properties: Object.fromEntries(declared.map(({ name, schema }: any) => [name, schema])),
    required: declared.filter(({ required }: any) => required).map(({ name }: any) => name),
  });
  check(ajv, body ?? {}, requestBody?.content['application/json'].schema ?? {});
  return { operation: operationId, params };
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
