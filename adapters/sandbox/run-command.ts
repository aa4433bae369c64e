import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { constants } from 'node:os';
import { settlesWithin } from '../../core/base/deadline.ts';
import type { CommandResult } from '../../core/checks/results/command.ts';
import { type Limits, startClock } from './clock.ts';
import type { Gateway } from './gateway.ts';
import { killTree, MARKER, WATCHDOG } from './kill-tree.ts';
import { openOutputPipe } from './output-pipe.ts';

/** Plans are written for bash. */
export const SHELL = ['/bin/bash', '/usr/bin/bash'].find((path) => existsSync(path)) ?? '/bin/sh';

const LAST_WORDS_MS = 500;

export interface CommandOptions extends Limits {
  cwd: string;
  env: Record<string, string>;
  /** The sandbox's program and arguments. Null runs the command bare. */
  sandbox: string[] | null;
  /** False for a sandbox whose processes do not end with it. */
  hasNamespaces?: boolean;
  /** The way out of a sandbox that has no network. It is closed when the command ends. */
  gateway?: Gateway;
  /** Where the pipe for the output is kept. */
  pipePath: string;
  /** Takes some steps and then runs the command. It writes a byte to descriptor 4 as each begins, and as that does. */
  prelude?: { launcher: string[]; limitsMs: number[] };
  onSpawn?(pid: number): void;
  onOutput?(chunk: Buffer): void;
  signal: AbortSignal;
}

/** Runs a shell command with no input. However it ends, nothing that it started is left. */
export async function runCommand(
  command: string,
  options: CommandOptions,
): Promise<CommandResult & { stoppedAtStep?: number }> {
  const { cwd, env, sandbox, gateway, prelude, signal } = options;
  const pipe = await openOutputPipe(options.pipePath, options.onOutput);
  const marker = randomUUID();
  const isWatched = !sandbox || options.hasNamespaces === false;
  const words = [
    ...(sandbox ?? []),
    ...(gateway?.launcher ?? []),
    ...(prelude?.launcher ?? []),
    SHELL,
    '-c',
    command,
  ];
  const [program = '', ...args] = isWatched
    ? ['/bin/sh', '-c', WATCHDOG, 'sh', `${MARKER}=${marker}`, ...words]
    : words;
  let timedOut = false;
  let exitCode: number;
  let output: string;
  let stop = () => {};
  const clock = startClock(options, prelude?.limitsMs ?? [], () => {
    timedOut = true;
    stop();
  });
  try {
    signal.throwIfAborted();
    const child = spawn(program, args, {
      cwd,
      env,
      detached: true,
      stdio: [
        'ignore',
        pipe.fd,
        pipe.fd,
        isWatched ? 'pipe' : gateway ? 'ipc' : 'ignore',
        prelude ? 'pipe' : 'ignore',
      ],
    });
    if (child.pid) options.onSpawn?.(child.pid);
    const steps = child.stdio[4]?.on('data', (bytes: Buffer) => bytes.forEach(clock.next));
    const heard = steps && once(steps, 'close').catch(() => {});
    if (gateway) child.on('message', gateway.adopt);
    stop = () => child.kill('SIGKILL');
    signal.addEventListener('abort', stop);
    await once(child, 'exit');
    exitCode = child.exitCode ?? 128 + constants.signals[child.signalCode ?? 'SIGKILL'];
    // The sandbox's process namespace ends with it.
    killTree(child.pid, isWatched ? marker : null);
    child.stdio[3]?.destroy();
    if (heard) await settlesWithin(heard, LAST_WORDS_MS);
  } finally {
    clock.stop();
    gateway?.close();
    signal.removeEventListener('abort', stop);
    output = await pipe.finish();
  }
  signal.throwIfAborted();
  return {
    exitCode: timedOut ? null : exitCode,
    output,
    ...clock.read(),
  };
}
