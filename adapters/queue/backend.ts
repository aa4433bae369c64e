import { createRequire } from 'node:module';
import type * as BullMQ from 'bullmq';

/** Where BullMQ keeps its jobs: all that differs between Redis and the embedded store. */
export interface QueueBackend {
  /** BullMQ's name for one of our queues. */
  nameOf(prefix: string, queue: string): string;
  optionsFor(user: 'producer' | 'worker'): BullMQ.QueueBaseOptions;
  /** Typed as the Redis one because Bull Board is. Both have the same methods. */
  readonly create: BullMQ.BackendFactory<BullMQ.RedisQueueBackend>;
}

/** On first use, since `status` never touches a queue. An `import` would also scan all its files for exports. */
export function loadBullMQ(): typeof BullMQ {
  return createRequire(import.meta.url)('bullmq');
}
