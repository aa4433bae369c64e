import type { FlowJob, FlowProducer, QueueBaseOptions } from 'bullmq';
import { loadBullMQ, type QueueBackend } from './backend.ts';
import type { JobNode, QueueName } from './queues.ts';

/** Its `addBulk` throws if a job was not added. BullMQ's own says nothing. */
export function createFlowProducer(options: QueueBaseOptions, backend: QueueBackend): FlowProducer {
  const producer = new (loadBullMQ().FlowProducer)(options, backend.create);
  const store = producer.getBackend();
  const addFlow = store.addFlow.bind(store);
  store.addFlow = async (entries) => {
    const results = await addFlow(entries);
    entries.forEach(({ jobId }, index) => {
      const [error, outcome] = results[index] ?? [];
      if (error) throw error;
      if (typeof outcome !== 'string') throw notAdded(jobId, outcome);
    });
    return results;
  };
  return producer;
}

export function toFlowJob(node: JobNode, nameOf: (queue: QueueName) => string): FlowJob {
  return {
    name: node.name,
    queueName: nameOf(node.queue),
    data: node.data,
    opts: { jobId: node.id, priority: node.priority, delay: node.delayMs, ignoreDependencyOnFailure: true },
    children: node.children?.map((child) => toFlowJob(child, nameOf)),
  };
}

function notAdded(jobId: string | undefined, code: number | undefined): Error {
  const isOrphan = code === loadBullMQ().ErrorCode.ParentJobNotExist;
  return new Error(
    `Job ${jobId} was not added: ${isOrphan ? 'its parent is missing' : `BullMQ code ${code}`}.`,
  );
}
