// Linear's package holds no schema, so requests are held to what it generates from one: its documents and types.
import { readdirSync, readFileSync } from 'node:fs';
import { LinearDocument } from '@linear/sdk';
import { type Answer, startService } from '../service.ts';

const API_KEY = 'stand-in-linear-key';
const UUID_V4 = /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/;
const DIST = new URL('../../../node_modules/@linear/sdk/dist/', import.meta.url);
const TYPES = readdirSync(DIST)
  .filter((name) => name.endsWith('.d.mts'))
  .map((name) => readFileSync(new URL(name, DIST), 'utf8'))
  .join('\n');

/** A workspace with one issue, ENG-123. */
export async function startLinear() {
  const comments: { id: string; issueId: string; body: string }[] = [];
  const refuse = (type: string, message: string) => ({
    status: 400,
    body: { errors: [{ message, extensions: { type } }] },
  });
  const saved = (field: string, id: string) => ({
    body: { data: { [field]: { success: true, lastSyncId: 1, comment: { id } } } },
  });

  const operations: [unknown, (variables: any) => Answer][] = [
    [
      LinearDocument.CommentsDocument,
      ({ filter }) => {
        checkFields('CommentFilter', filter);
        checkFields('IdComparator', filter.id);
        const nodes = comments
          .filter(({ id }) => id === filter.id.eq)
          .map((each) => ({ ...each, reactions: [] }));
        return { body: { data: { comments: { nodes, pageInfo: { hasNextPage: false } } } } };
      },
    ],
    [
      LinearDocument.CreateCommentDocument,
      ({ input }) => {
        checkFields('CommentCreateInput', input);
        if (!UUID_V4.test(input.id)) throw new Error(`${input.id} is not a version 4 UUID.`);
        if (input.issueId !== 'ENG-123') return refuse('invalid input', 'Entity not found: Issue');
        comments.push(input);
        return saved('commentCreate', input.id);
      },
    ],
    [
      LinearDocument.UpdateCommentDocument,
      ({ id, input }) => {
        checkFields('CommentUpdateInput', input);
        Object.assign(comments.find((comment) => comment.id === id)!, input);
        return saved('commentUpdate', id);
      },
    ],
  ];

  const service = await startService(async ({ headers, body }) => {
    if (headers.authorization !== API_KEY) return refuse('authentication error', 'Authentication required');
    const [, run] = operations.find(([document]) => String(document) === body.query) ?? [];
    if (!run) throw new Error(`This is none of the SDK's documents for comments: ${body.query.slice(0, 80)}`);
    return run(body.variables);
  });
  return Object.assign(service, {
    env: { LINEAR_API_KEY: API_KEY, LINEAR_API_URL: `${service.url}/graphql` },
    comments,
  });
}

function checkFields(type: string, value: object): void {
  const start = TYPES.indexOf(`\ntype ${type} = {`);
  const fields = start < 0 ? '' : TYPES.slice(start, TYPES.indexOf('\n};', start));
  const unknown = Object.keys(value).find((name) => !new RegExp(`^  ${name}\\??:`, 'm').test(fields));
  if (unknown) throw new Error(`${type} has no field ${unknown}.`);
}
