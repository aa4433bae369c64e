import { type Command, InvalidArgumentError } from 'commander';
import { openMirrors } from '../adapters/git/mirrors.ts';
import { SHARED_PREFIX } from '../adapters/queue/queues.ts';
import { readSettings } from '../core/settings.ts';
import { checkAddress } from '../dashboards/access/guard.ts';
import { startDashboard } from '../dashboards/server.ts';
import { openStore } from '../db/open-store.ts';
import { startPod } from '../processors/pod.ts';
import { readConfigFile } from '../producer/read-config.ts';
import { chooseStages, createLog, untilSignalled } from './pod.ts';
import { print, tell } from './terminal.ts';

interface Options {
  host: string;
  port: number;
  config?: string;
}

/** Each build's own `workers` is the limit that users set. This one bounds all builds together. */
const EMBEDDED_CONCURRENCY = 16;

export function define(command: Command): void {
  command
    .option(
      '--host <address>',
      'the address to listen on; any but loopback needs SPECMILL_TOKEN',
      '127.0.0.1',
    )
    .option('--port <number>', 'the port to listen on; 0 takes a free one', parsePort, 3000)
    .option('--config <file>', 'the config of builds whose repository has none')
    .action(serve);
}

async function serve({ host, port, config: configPath }: Options): Promise<void> {
  const settings = readSettings(process.env);
  checkAddress(host, settings.token);
  const config = configPath === undefined ? null : await readConfigFile(configPath, { optional: false });
  const log = createLog(settings);

  const store = await openStore(settings, { role: 'serve', onWait: tell });
  const mirrors = openMirrors(settings.home);
  const stops: (() => Promise<void>)[] = [() => store.close(), () => mirrors.close()];
  try {
    const signalled = untilSignalled();
    const shared = { settings, store, mirrors, log, queuePrefix: SHARED_PREFIX };
    const dashboard = await startDashboard({ ...shared, host, port, config: config ?? undefined });
    stops.push(() => dashboard.close());
    if (store.mode === 'embedded') {
      const stages = chooseStages(settings);
      const pod = await startPod({
        ...shared,
        stages,
        concurrency: EMBEDDED_CONCURRENCY,
        requireSandbox: false,
      });
      stops.push(() => pod.drain());
    }
    print(`Builds  ${dashboard.url}/\nQueues  ${dashboard.url}/queues`);
    await signalled;
  } finally {
    for (const stop of stops.reverse()) {
      await stop().catch((error: unknown) => log.warn({ err: error }, 'A part did not stop cleanly'));
    }
  }
}

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('Expected a number from 0 to 65535.');
}
