import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { expect, test } from 'vitest';
import { checkAddress, findRefusal } from '../../../dashboards/access/guard.ts';
import { issueSession, SESSION_MS } from '../../../dashboards/access/token.ts';
import { seedBuild } from '../seed.ts';
import { openSite } from '../site.ts';

const UPGRADE = {
  connection: 'Upgrade',
  upgrade: 'websocket',
  'sec-websocket-version': '13',
  'sec-websocket-key': 'AAAAAAAAAAAAAAAAAAAAAA==',
};
const PLACES: [string, object?][] = [
  ['/'],
  ['/web/main.js'],
  ['/api/builds'],
  ['/metrics'],
  ['/queues'],
  ['/queues/api/queues'],
  ['/api/events?build=b', UPGRADE],
];

async function statusOf(url: string, headers: object): Promise<number | undefined> {
  const request = get(url, { headers: { ...headers }, agent: false });
  const [response] = (await Promise.race([once(request, 'response'), once(request, 'upgrade')])) as [
    IncomingMessage,
  ];
  response.socket.destroy();
  return response.statusCode === 101 ? 200 : response.statusCode;
}

async function statusesOf(url: string, headers: object) {
  return [
    ...new Set(await Promise.all(PLACES.map(([path, own]) => statusOf(url + path, { ...own, ...headers })))),
  ];
}

test('only loopback may be served without a token', () => {
  for (const host of ['127.0.0.1', '127.8.0.1', '::1', 'localhost'])
    expect(() => checkAddress(host, null)).not.toThrow();
  for (const host of ['0.0.0.0', '::', '', '192.0.2.1', '127.0.0.1.example']) {
    expect(() => checkAddress(host, null)).toThrow('Set SPECMILL_TOKEN');
    expect(() => checkAddress(host, 'secret')).not.toThrow();
  }
});

test.each([
  [{ host: '[::1]:3000' }, null, undefined],
  [{ host: 'localhost:3000', origin: 'http://localhost:3000' }, null, undefined],
  [{ host: 'localhost:3000', origin: 'http://localhost:3001' }, null, 403],
  [{ host: 'localhost:3000', origin: 'null' }, null, 403],
  [{ host: 'rebound.example', origin: 'http://rebound.example' }, null, 403],
  [{}, null, 403],
  [{ host: 'ci.example', origin: 'https://ci.example', authorization: 'bearer secret' }, 'secret', undefined],
  [{ host: 'localhost', authorization: 'Bearer secre' }, 'secret', 401],
])('%j with the token %s is refused with %s', (headers, token, status) => {
  expect(findRefusal(headers, token, 0)?.status).toBe(status);
});

test('a session ends with its time or its token, and cannot be prolonged', () => {
  const host = 'localhost:3000';
  const { name, value } = issueSession({ host }, 'secret', 0);
  const headers = { host, cookie: `other=1; ${name}=${value}` };
  expect(value).not.toContain('secret');
  expect(findRefusal(headers, 'secret', SESSION_MS - 1)).toBeNull();
  expect(findRefusal(headers, 'secret', SESSION_MS)?.status).toBe(401);
  expect(findRefusal(headers, 'changed', 0)?.status).toBe(401);
  expect(findRefusal({ host, cookie: `${name}=9${value}` }, 'secret', 0)?.status).toBe(401);
});

test('without a token, a foreign Host or Origin is refused everywhere but at the probes', async () => {
  const { url, db } = await openSite();
  await seedBuild(db, 'b', []);
  expect(await statusesOf(url, {})).toEqual([200]);
  expect(await statusesOf(url, { host: 'other.example' })).toEqual([403]);
  expect(await statusesOf(url, { origin: 'http://other.example' })).toEqual([403]);
  expect(await statusOf(`${url}/readyz`, { host: 'pod.example' })).toBe(200);
});

test('a token covers everything but the probes, and a browser signs in with it once', async () => {
  const { url, db } = await openSite({ env: { SPECMILL_TOKEN: 'secret' } });
  await seedBuild(db, 'b', []);
  const authorization = 'Bearer secret';
  expect(await statusesOf(url, {})).toEqual([401]);
  expect(await statusesOf(url, { accept: 'text/html' })).toEqual([401]);
  expect(await statusesOf(url, { authorization, host: 'ci.example' })).toEqual([200]);
  expect(await statusesOf(url, { authorization, origin: 'http://other.example' })).toEqual([403]);
  expect([await statusOf(`${url}/healthz`, {}), await statusOf(`${url}/readyz`, {})]).toEqual([200, 200]);

  const signIn = (path: string, token: string) =>
    fetch(url + path, {
      method: 'POST',
      headers: { accept: 'text/html' },
      body: new URLSearchParams({ token }),
      redirect: 'manual',
    });
  const wrong = await signIn('/api/builds/b/cancel', 'guess');
  expect([wrong.status, wrong.headers.get('set-cookie')]).toEqual([401, null]);
  const right = await signIn('//other.example/?task=1', 'secret');
  expect([right.status, right.headers.get('location')]).toEqual([303, '/other.example/?task=1']);
  const cookie = right.headers.get('set-cookie')!;
  expect(cookie).toContain('HttpOnly');
  expect(await statusesOf(url, { cookie: cookie.split(';')[0] })).toEqual([200]);
});
