import { createBullBoard } from '@bull-board/api';
import { BullMQAdapter } from '@bull-board/api/bullMQAdapter';
import { ExpressAdapter } from '@bull-board/express';
import { type RequestHandler, Router } from 'express';
import { QUEUE_NAMES, type Queues } from '../adapters/queue/queues.ts';
import type { BuildRow } from '../db/schema/builds.ts';
import { buildJob } from '../producer/jobs.ts';
import { POLICY_HEADER, writePolicy } from './access/policy.ts';

const BOARD_PATH = '/queues';

/** Bull Board sets a <base> and inline styles. Scripts stay as strict as on the other pages. */
const POLICY = writePolicy({
  'style-src': "'self' 'unsafe-inline'",
  'font-src': "'self' data:",
  'base-uri': "'self'",
});

/** Bull Board draws a flow only if it has all of the flow's queues. */
export function routeBoard(queues: Queues): Router {
  const serverAdapter = new ExpressAdapter().setBasePath(BOARD_PATH);
  createBullBoard({
    serverAdapter,
    queues: QUEUE_NAMES.map((name) => new BullMQAdapter(queues.bullQueue(name))),
    options: { uiConfig: { boardTitle: 'Specmill queues', miscLinks: [{ text: 'Builds', url: '/' }] } },
  });
  return Router().use(BOARD_PATH, keepToThisHost, serverAdapter.getRouter().disable('x-powered-by'));
}

/** Null if the build's flow is on other queues, or has been removed. */
export function findFlowPath(build: BuildRow, queuePrefix: string): string | null {
  const { queue, id } = buildJob(build);
  const isThere = build.queuePrefix === queuePrefix && build.sweptEpoch < build.epoch;
  return isThere ? `${BOARD_PATH}/queue/${queue}/${id}` : null;
}

/** Its page links to Google Fonts, and has no setting to leave them out. */
const keepToThisHost: RequestHandler = (_request, response, next) => {
  const send = response.send.bind(response);
  response.send = (body: unknown) =>
    send(typeof body === 'string' ? body.replace(/<link href="https:[^>]*>/g, '') : body);
  response.set(POLICY_HEADER, POLICY);
  next();
};
