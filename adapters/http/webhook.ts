import { createHmac } from 'node:crypto';
import { abortAfter } from '../../core/base/deadline.ts';
import { codeOf, UserError } from '../../core/base/errors.ts';
import type { Settings } from '../../core/config/settings.ts';
import { ServiceOutage } from '../../core/delivery/delivery.ts';
import { openFetch } from './fetch.ts';
import { retryAfterMs } from './retry-after.ts';

const TIMEOUT_MS = 10_000;

/** Throws ServiceOutage where waiting may help. No error names the URL, which is often a secret. */
export async function postWebhook(
  { url, secret, proxies }: Settings['webhook'] & { url: string },
  body: string,
  signal: AbortSignal,
): Promise<void> {
  const signature = secret && createHmac('sha256', secret).update(body).digest('hex');
  const post = await openFetch(proxies);
  const response = await post(url, {
    method: 'POST',
    headers: {
      'content-type': 'application/json',
      'user-agent': 'specmill',
      ...(signature && { 'x-specmill-signature-256': `sha256=${signature}` }),
    },
    body,
    // Following one would turn the post into a GET, which could then pass for a success.
    redirect: 'manual',
    signal: abortAfter(TIMEOUT_MS, signal),
  }).catch((error: unknown) => {
    throw new ServiceOutage(`Its server is not answering (${codeOf(error) ?? 'no response'}).`);
  });
  await response.body?.cancel();
  const { ok, status, headers } = response;
  if (ok) return;
  if (status < 500 && status !== 408 && status !== 429)
    throw new UserError(
      `Its server answered ${status}. Check SPECMILL_WEBHOOK_URL and SPECMILL_WEBHOOK_SECRET.`,
    );
  throw new ServiceOutage(
    `Its server is not answering (HTTP ${status}).`,
    retryAfterMs(headers.get('retry-after')) ?? 0,
  );
}
