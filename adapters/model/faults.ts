import { codeOf, messageOf } from '../../core/base/errors.ts';
import { oneLine, truncate } from '../../core/base/text.ts';
import { redact } from '../../core/config/redact.ts';
import type { Received } from '../../core/model/call.ts';
import type { ModelFault } from '../../core/model/model-fault.ts';
import { retryAfterMs } from '../http/retry-after.ts';

/** A gateway's error can be a whole web page. */
const MAX_MESSAGE_LENGTH = 300;

/** How the cloud SDKs begin the error of a credential chain. */
const NO_CREDENTIALS = /^Failed to (resolve AWS credentials|acquire Google OAuth|get token from azure)/;

/** What the SDKs' API errors share. Each has classes of its own, so they are known by their shape. */
interface ApiError {
  status?: number;
  headers?: Headers;
  type?: string | null;
  errorCode?: string | null;
  error?: ErrorBody | ErrorBody[];
}

interface ErrorBody {
  message?: unknown;
  code?: unknown;
  n_ctx?: unknown;
  error?: ErrorBody;
}

/** Keeps only what is safe to store and to log: an error can quote the request's headers. */
export function toFault({ error, connected }: Received, secrets: readonly string[]): ModelFault {
  const api: ApiError = error instanceof Error && 'status' in error ? (error as ApiError) : {};
  // Google wraps its error in a list.
  const outer = Array.isArray(api.error) ? api.error[0] : api.error;
  const body = outer?.error ?? outer;
  // In mid-stream, OpenRouter and vLLM give the status as the code.
  const status = api.status ?? (typeof body?.code === 'number' ? body.code : null);
  const said = typeof body?.message === 'string' && body.message ? body.message : describe(error, status);
  // llama.cpp gives its context window only here.
  const window = typeof body?.n_ctx === 'number' ? ` (n_ctx ${body.n_ctx})` : '';
  return {
    stage: stageOf(error, api, connected),
    status,
    type: api.type ?? null,
    code: api.errorCode ?? (typeof body?.code === 'string' ? body.code : codeOf(error)) ?? null,
    message: truncate(oneLine(hideSecrets(said, secrets)), MAX_MESSAGE_LENGTH) + window,
    retryAfterMs: status === null ? null : readRetryAfterMs(api.headers),
  };
}

function stageOf(error: unknown, api: ApiError, connected: boolean): ModelFault['stage'] {
  if (connected) return 'stream';
  if (NO_CREDENTIALS.test(messageOf(error))) return 'credentials';
  if (!('status' in api)) return 'request';
  return api.status === undefined ? 'connection' : 'response';
}

/** "Connection error" says little, so the root cause is added. */
function describe(error: unknown, status: number | null): string {
  let root = error;
  while (root instanceof Error && root.cause instanceof Error) root = root.cause;
  const [said, cause] = [messageOf(error).replace(status ? `${status} ` : '', ''), messageOf(root)];
  return root === error || said.includes(cause) ? said : `${said} ${cause}`;
}

function hideSecrets(text: string, secrets: readonly string[]): string {
  // A gateway's placeholder key, such as "x", is no secret and would match everywhere.
  const parts = secrets.flatMap((secret) => secret.split(/\s+/)).filter((part) => part.length >= 8);
  // In a gateway's URL, the user name can be the token.
  return redact(text, parts).replace(/\/\/[^\s/@]+@/g, '//');
}

function readRetryAfterMs(headers: Headers | undefined): number | null {
  const exact = Number.parseFloat(headers?.get('retry-after-ms') ?? '');
  return Number.isFinite(exact) && exact >= 0 ? exact : retryAfterMs(headers?.get('retry-after'));
}
