import type { ErrorRequestHandler, RequestHandler } from 'express';
import type { Logger } from 'pino';
import { NotFound, Refusal, Unavailable, UserError } from '../../core/base/errors.ts';

/** A refusal that only makes sense over HTTP. */
export class HttpError extends UserError {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export const refuseUnknownRoute: RequestHandler = (request) => {
  throw new NotFound(`There is no route ${request.method} ${request.path}.`);
};

export function answerErrors(log?: Logger): ErrorRequestHandler {
  return (error: unknown, request, response, next) => {
    if (response.headersSent) return next(error);
    const { status, message } = toHttpError(error);
    if (status === 500) log?.error({ err: error, path: request.path }, 'A request failed');
    if (status === 401) response.set('WWW-Authenticate', 'Bearer');
    response
      .status(status)
      .json({ error: message, option: error instanceof Refusal ? error.option : undefined });
  };
}

export function toHttpError(error: unknown): HttpError {
  if (error instanceof HttpError) return error;
  if (error instanceof UserError) return new HttpError(statusOf(error), error.message);
  if (isClientFault(error)) return new HttpError(error.status, describeClientFault(error));
  return new HttpError(500, "The request failed inside Specmill. The server's log has the cause.");
}

function statusOf(error: UserError): number {
  if (error instanceof NotFound) return 404;
  if (error instanceof Refusal) return 400;
  return error instanceof Unavailable ? 503 : 409;
}

/** What Express's router and body parsers throw. */
type ClientFault = Error & { status: number; type?: string; limit?: number };

function isClientFault(error: unknown): error is ClientFault {
  if (!(error instanceof Error && 'status' in error && typeof error.status === 'number')) return false;
  return error.status >= 400 && error.status < 500 && (error instanceof URIError || 'expose' in error);
}

function describeClientFault({ type, limit, message }: ClientFault): string {
  if (type === 'entity.too.large') return `The body is over the limit of ${limit} bytes.`;
  return type === 'entity.parse.failed' ? `The body is not JSON: ${message}` : message;
}
