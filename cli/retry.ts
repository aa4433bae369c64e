import type { Command } from 'commander';
import { retryTask } from '../processors/conduct/control.ts';
import { addReviveOptions, type ReviveFlags, reviveFromTerminal } from './revive.ts';

export function define(command: Command): void {
  addReviveOptions(command)
    .argument('<build>')
    .argument('<task>')
    .option('--hint <text>', 'advice for the model')
    .action((buildId: string, taskId: string, flags: ReviveFlags & { hint?: string }) =>
      reviveFromTerminal(buildId, flags, (store, queuePrefix) =>
        retryTask(store, buildId, taskId, { queuePrefix, hint: flags.hint }),
      ),
    );
}
