import * as z from 'zod';
import { groupBy } from '../../core/base/collections.ts';
import { VERSION } from '../../core/base/version.ts';
import type { Route } from '../base/route.ts';

const errorSchema = z.object({
  error: z.string().describe('The cause and the remedy, in words.'),
  option: z.string().optional().describe('The field of the body to change.'),
});

/** An OpenAPI 3.1 document, made from the schemas that validate the requests. */
export function describeApi(routes: Route[]) {
  const paths = [...groupBy(routes, ({ path }) => path)].map(([path, operations]) => [
    path.replace(/:(\w+)/g, '{$1}'),
    Object.fromEntries(operations.map((route) => [route.method, describeOperation(route)])),
  ]);
  return {
    openapi: '3.1.0',
    info: { title: 'Specmill', version: VERSION },
    paths: Object.fromEntries(paths),
    components: {
      schemas: { Error: toJsonSchema(errorSchema, 'output') },
      securitySchemes: {
        token: { type: 'http', scheme: 'bearer', description: 'SPECMILL_TOKEN, if it is set.' },
      },
    },
    security: [{ token: [] }, {}],
  };
}

function describeOperation({ name, summary, takes, gives, statuses }: Route) {
  const meanings = {
    200: 'Done.',
    400: 'The request is not valid.',
    401: 'The token is missing or wrong.',
    403: 'The Origin or the Host is foreign.',
    ...(takes.params && { 404: 'An id names nothing.' }),
    ...(takes.body && { 413: 'The body is too large.', 415: 'The body is not JSON.' }),
    ...statuses,
  };
  const responses = Object.entries(meanings).map(([status, description]) => {
    const schema =
      Number(status) < 300 ? toJsonSchema(gives, 'output') : { $ref: '#/components/schemas/Error' };
    return [status, { description, content: { 'application/json': { schema } } }];
  });
  return {
    operationId: name,
    summary,
    parameters: [
      ...describeParameters('path', takes.params),
      ...describeParameters('query', takes.query),
      ...describeParameters('header', takes.headers),
    ],
    requestBody: takes.body && {
      required: !takes.body.safeParse({}).success,
      content: { 'application/json': { schema: toJsonSchema(takes.body, 'input') } },
    },
    responses: Object.fromEntries(responses),
  };
}

function describeParameters(place: string, parameters: z.ZodObject | undefined) {
  return Object.entries<z.ZodType>(parameters?.shape ?? {}).map(([name, schema]) => ({
    name,
    in: place,
    required: !schema.safeParse(undefined).success,
    schema: toJsonSchema(schema, 'input'),
  }));
}

function toJsonSchema(schema: z.ZodType, io: 'input' | 'output') {
  // An answer may gain fields, so only what is sent to the server is closed to unknown ones.
  const override = ({ jsonSchema }: { jsonSchema: z.core.JSONSchema.BaseSchema }) => {
    if (io === 'output' && jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
  };
  const { $schema: _dialect, ...described } = z.toJSONSchema(schema, { io, override });
  return described;
}
