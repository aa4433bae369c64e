import { SendMessageRequest, type Task, TaskState } from '@a2a-js/sdk';
import {
  ClientFactory,
  DefaultAgentCardResolver,
  JsonRpcTransportFactory,
  RestTransportFactory,
} from '@a2a-js/sdk/client';
import { expect, test } from 'vitest';
import { calls, replace, says, writes } from '../../stand-ins/model/replies.ts';
import type { Script } from '../../stand-ins/model/server.ts';
import { createRepo } from '../../support/repo.ts';
import { createLatch, fileOf, SPEC } from '../working-site.ts';
import { AUTHORIZATION, CODE, LEGO, MODIFY, openAgent } from './agent.ts';

const TALLER = CODE.replace('= 3', '= 5');
const taller: Script = ({ turn }) =>
  turn === 1 ? calls(replace(MODIFY.fileName, '= 3', '= 5')) : says('Done.');

const fetchImpl: typeof fetch = (url, init) =>
  fetch(url, { ...init, headers: { ...Object.fromEntries(new Headers(init?.headers)), ...AUTHORIZATION } });

function connect(url: string, Transport: typeof RestTransportFactory | typeof JsonRpcTransportFactory) {
  const cardResolver = new DefaultAgentCardResolver({ fetchImpl });
  return new ClientFactory({ transports: [new Transport({ fetchImpl })], cardResolver }).createFromUrl(url);
}

const request = (messageId: string, configuration = {}) =>
  SendMessageRequest.fromJSON({
    message: { messageId, contextId: 'chat', role: 'ROLE_USER', parts: [{ data: MODIFY }] },
    configuration,
  });

test('the official client sends, polls, lists and streams, over REST and JSON-RPC', async () => {
  const { url, ended } = await openAgent(taller);
  for (const [index, Transport] of [RestTransportFactory, JsonRpcTransportFactory].entries()) {
    const client = await connect(url, Transport);
    const { id } = (await client.sendMessage(request(`poll ${index}`, { returnImmediately: true }))) as Task;
    await ended(id);
    const task = await client.getTask({ id, tenant: '' });
    expect(task).toMatchObject({ contextId: 'chat', status: { state: TaskState.TASK_STATE_COMPLETED } });
    expect(task.artifacts.map(({ name, parts }) => [name, parts[0]?.content?.value])).toEqual([
      [MODIFY.fileName, TALLER],
      ['diff', expect.stringContaining('-export const HEIGHT = 3;\n+export const HEIGHT = 5;')],
    ]);
  }

  const client = await connect(url, RestTransportFactory);
  const seen: any[] = [];
  for await (const { payload } of client.sendMessageStream(request('stream'))) seen.push(payload);
  expect(seen[0].$case).toBe('task');
  expect(seen.slice(-3).map(({ value }) => value.artifact?.artifactId ?? value.status.state)).toEqual([
    'code',
    'diff',
    TaskState.TASK_STATE_COMPLETED,
  ]);
  const filter = {
    tenant: '',
    contextId: 'chat',
    status: 0,
    pageToken: '',
    statusTimestampAfter: '2020-01-01T00:00:00Z',
  };
  const page = await client.listTasks({ ...filter, pageSize: 2 });
  expect(page).toMatchObject({ totalSize: 3, nextPageToken: '2', tasks: [{ id: seen[0].value.id }, {}] });
});

test('a plain v0.3 request goes from submitted through working to completed', async () => {
  const asked = createLatch();
  const seen = createLatch();
  const { send, call, addPod, ended } = await openAgent(
    async (modelRequest) => {
      asked.open();
      await seen.opened;
      return taller(modelRequest);
    },
    { pod: false },
  );
  const { task } = (await send(MODIFY)).body;
  const poll = async () => (await call(`/v1/tasks/${task.id}`)).body;
  expect(task.status.state).toBe('TASK_STATE_SUBMITTED');
  await addPod();
  await asked.opened;
  expect((await poll()).status.state).toBe('TASK_STATE_WORKING');
  seen.open();
  await ended(task.id);
  expect(await poll()).toMatchObject({
    status: { state: 'TASK_STATE_COMPLETED' },
    artifacts: [{ artifactId: 'code', parts: [{ text: TALLER }] }, { artifactId: 'diff' }],
  });

  // The same message again, spelled as JSON-RPC spells it, is the same task.
  const message = { messageId: 'one', role: 'user', parts: [{ kind: 'data', data: MODIFY }] };
  expect((await call('/v1/message:send', { message })).body.task.id).toBe(task.id);
  const rpc = await call('/a2a', { jsonrpc: '2.0', id: 1, method: 'tasks/get', params: { id: task.id } });
  expect(rpc.body.result.status.state).toBe('completed');
  expect((await call('/v1/message:stream', { message })).text).toMatch(/"artifactId":"diff".*"final":true/s);
  expect(await call(`/v1/tasks/${task.id}:cancel`, {})).toMatchObject({
    status: 400,
    body: { code: -32002 },
  });
});

test('the card, the token, cancelling and bad requests', async () => {
  const { call, send, url } = await openAgent(taller, { pod: false });
  const card = (await call('/.well-known/agent-card.json')).body;
  expect(card.url).toBe(url);
  expect(card.skills.map(({ id }: any) => id)).toEqual(['build', 'modify', 'modify_lego_model']);
  for (const path of ['/.well-known/agent-card.json', '/v1/tasks/b1', '/tasks', '/a2a']) {
    expect((await call(path, undefined, {})).status).toBe(401);
  }
  expect((await call('/v1/message:send', {}, {})).status).toBe(401);
  expect((await call('/v1/tasks/none')).status).toBe(404);
  expect((await call('/v1/tasks/none:cancel', {})).status).toBe(404);

  const refused: [object, string][] = [
    [{ ...MODIFY, modificationPrompt: undefined }, 'The field "modificationPrompt" is missing.'],
    [{ ...LEGO, inventory: undefined }, 'The field "inventory" is missing.'],
    [{ ...LEGO, baseModelId: undefined }, 'The field "baseModelId" is missing.'],
    [{ ...LEGO, inventory: [{ size: '2x4', color: 'red' }] }, 'The field "inventory[0].count" is missing.'],
    [{ type: 'build', spec: SPEC }, 'The field "repo" is missing.'],
    [{ ...MODIFY, fileName: '../up.js' }, '../up.js has ".." in it'],
    [{ ...MODIFY, baseCode: 'x'.repeat(500_001) }, '500000'],
    [{ ...MODIFY, profiles: {} }, 'Unrecognized key: "profiles"'],
    [{ ...LEGO, check: 'true' }, 'Unrecognized key: "check"'],
    [{ type: 'paint' }, 'Give one of build, modify, modify_lego_model.'],
  ];
  for (const [data, message] of refused) {
    expect(await send(data)).toMatchObject({
      status: 400,
      body: { message: expect.stringContaining(message) },
    });
  }
  const malformed = { message: { messageId: 'one', role: 'ROLE_USER', content: [null], parts: [null] } };
  for (const answer of [
    await call('/v1/message:send', malformed),
    await call('/message:send', malformed, { ...AUTHORIZATION, 'a2a-version': '1.0' }),
  ]) {
    expect(answer).toMatchObject({ status: 400, text: expect.stringContaining('Send one data part') });
  }
  expect((await call('/api/builds')).text).not.toContain('buildId');

  const { task } = (await send({ ...MODIFY, baseCode: `// ${'x'.repeat(200_000)}\n` })).body;
  expect((await call(`/v1/tasks/${task.id}:cancel`, {})).body.status.state).toBe('TASK_STATE_CANCELLED');
});

test('a cancelled modification resumes, with no origin to look at', async () => {
  const { call, send, addPod, ended } = await openAgent(taller, { pod: false });
  const { id } = (await send(MODIFY)).body.task;
  await call(`/v1/tasks/${id}:cancel`, {});
  await call(`/api/builds/${id}/resume`, {});
  await addPod();
  await ended(id);
  expect((await call(`/v1/tasks/${id}`)).body.artifacts[0].parts).toEqual([{ text: TALLER }]);
});

test('a build comes back as its record', async () => {
  const repo = await createRepo({ 'README.md': 'Hello\n' });
  const { run } = await openAgent((asked) => writes(asked, { [fileOf(asked)]: 'good\n' }));
  const task = await run({ type: 'build', spec: SPEC, repo: repo.path, refine: false });
  expect(task.state).toBe('TASK_STATE_COMPLETED');
  expect(task.artifacts[0].parts[0].data.data).toMatchObject({
    branch: 'specmill/two-files',
    tasksCompleted: 2,
  });
});
