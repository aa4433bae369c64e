import type { RequestHandler } from 'express';
import * as z from 'zod';

const object = z.record(z.string(), z.unknown());

/** The SDK crashes on a part that is no object. A message with no parts is refused in the protocol's own words. */
const partsSchema = z.array(object).optional().catch([]);

const bodySchema = z.looseObject({ message: z.looseObject({ parts: partsSchema, content: partsSchema }) });

/**
 * A2A 0.3 spells a message one way over REST (`content`, `ROLE_USER`, `data.data`) and another over JSON-RPC
 * (`parts`, `user`, `data`). Most examples show the second, which the SDK would read as an empty message.
 */
export const acceptJsonRpcSpelling: RequestHandler = (request, _response, next) => {
  const { data: body } = bodySchema.safeParse(request.body);
  if (body) request.body = body;
  if (body && isLegacy(request.get('a2a-version'))) {
    const { parts = [], content = parts, role = 'user', ...message } = body.message;
    const nested = content.map((part) =>
      object.safeParse(part.data).data?.type === undefined ? part : { data: { data: part.data } },
    );
    request.body = {
      ...body,
      message: { ...message, role: role === 'user' ? 'ROLE_USER' : role, content: nested },
    };
  }
  next();
};

/** A request that names no version is 0.3. */
export function isLegacy(version: string | undefined): boolean {
  return !version || version.startsWith('0.');
}
