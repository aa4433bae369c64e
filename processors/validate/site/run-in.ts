// One command in one worktree: its turn, its services, its sandbox, its time limit, and what it left to be read.

import { posix } from 'node:path';
import type { Worktree } from '../../../adapters/git/worktree/worktree.ts';
import { watchCheck } from '../../../adapters/runners/watch-check.ts';
import { confine, type Sandbox } from '../../../adapters/sandbox/confine.ts';
import type { Gateway } from '../../../adapters/sandbox/gateway.ts';
import type { Role } from '../../../adapters/sandbox/mounts.ts';
import { runCommand } from '../../../adapters/sandbox/run-command.ts';
import { planServices, ServiceFailure, type Services } from '../../../adapters/services/services.ts';
import { BuildStop } from '../../../core/base/errors.ts';
import { folderEntered } from '../../../core/base/in-folder.ts';
import { oneLine } from '../../../core/base/text.ts';
import { showOutput, toVerdict } from '../../../core/checks/check-output.ts';
import type { CommandResult } from '../../../core/checks/results/command.ts';
import { itemise } from '../../../core/checks/results/itemise.ts';
import type { Report } from '../../../core/checks/results/report.ts';
import { takesPort } from '../../../core/checks/services.ts';
import type { Verdict } from '../../../core/checks/verdict.ts';
import type { Config } from '../../../core/config/config.ts';
import type { Environment } from '../../../core/config/settings.ts';
import { warn } from '../../../db/builds/warnings.ts';
import type { StageRun } from '../../base/stage-run.ts';
import { limitCheck } from './time-limit.ts';
import type { Turn, Wish } from './turns.ts';
import { watchDisk } from './watch-disk.ts';

const SEATBELT_REFUSED =
  'A command failed with "Operation not permitted", which may be the macOS sandbox\'s doing and no fault of the code. ' +
  'It closes /tmp, your home folder and the servers on this machine. Use $TMPDIR and "services", or set sandbox.mode to "off".';

export interface Place {
  worktree: Worktree;
  downloads: string;
  inputs?: Record<string, string>;
  timeoutSeconds?: number;
  configs?: readonly string[];
  /** It is a later command of a run of checks, so its services hold what the earlier ones stored. */
  continues?: boolean;
  /** No landing waits for it. */
  isSpare?: boolean;
}

export interface FinishedCommand {
  /** What a check showed, test by test. Null if that could not be itemised. */
  report: Report | null;
  /** Two checks may expect different things of one run. */
  verdict(expected: string | null, source: Verdict['source']): Verdict;
  /** As the model is shown it. */
  shown(maxBytes: number): CommandResult & { refusedHosts: string[] };
}

interface Setting {
  run: StageRun;
  sandbox: Sandbox | null;
  home: string;
  env: Environment;
  secrets: readonly string[];
  takeTurn(wish: Wish, signal: AbortSignal): Promise<Turn>;
  signal: AbortSignal;
}

export async function runIn(
  setting: Setting,
  place: Place,
  command: string,
  role: Role,
): Promise<FinishedCommand> {
  const { run, sandbox, secrets, signal } = setting;
  const { config } = run.build;
  const services = role === 'installer' ? [] : config.services;
  const isExposed = !sandbox?.hasNamespaces || config.sandbox.network;
  const needsPorts = isExposed && !services.every(takesPort);
  const turn = await setting.takeTurn(
    { heeds: measuresFor(role, config), needsPorts, isSpare: place.isSpare },
    signal,
  );
  let gateway: Gateway | undefined;
  const disk = watchDisk(place.worktree.folder);
  try {
    const dir = folderEntered(command);
    const hasServices = services.length > 0;
    const options = {
      ...(await confine({ ...place, ...setting, dir, role, rules: config.sandbox, hasServices })),
      onSpawn: (pid: number) => Object.assign(turn, { pid }),
      signal,
    };
    gateway = options.gateway;
    const served: Services = hasServices
      ? await planServices(services, {
          ...setting,
          ...place,
          options,
          isExposed,
          isKept: place.continues ?? false,
        })
      : { env: options.env, run: (text, own) => runCommand(text, { ...options, ...own }) };
    const reports = config.projects?.flatMap(
      (one) => one.reports?.map((glob) => posix.join(one.dir, glob)) ?? [],
    );
    const watch = role === 'check' ? await watchCheck({ ...place, dir, reports }, command, served.env) : null;
    const stated =
      place.timeoutSeconds ??
      (role === 'installer' ? config.setupTimeoutSeconds : config.checkTimeoutSeconds);
    const limits = stated ? { timeoutMs: stated * 1000 } : limitCheck(run, command, turn);
    const result = await served
      .run(command, { env: watch?.env ?? served.env, ...limits })
      .catch((error: unknown) => blameCommit(error, run));
    // The model can print anything, and is shown this like any other output.
    if (sandbox && role !== 'model') await reportSandboxFault(run, sandbox, result);
    if (result.exitCode !== 0 || role !== 'check') disk.stopIfFull(result);

    const timeoutSeconds = stated ?? Math.round(result.durationMs / 1000);
    return {
      report: watch && itemise(command, result, watch.collect(), secrets),
      verdict: (expected, source) =>
        toVerdict({ command, expected }, source, result, { timeoutSeconds, secrets }),
      shown: (maxBytes) => ({
        exitCode: result.exitCode,
        durationMs: result.durationMs,
        output: showOutput(result, secrets, maxBytes),
        refusedHosts: [...(gateway?.refused ?? [])],
      }),
    };
  } finally {
    disk.end();
    gateway?.close();
    turn.end();
  }
}

/** A paid conversation waits for the model's command, and a stated `checkConcurrency` is the user's word on the CPU. */
function measuresFor(role: Role, { checkConcurrency }: Config): Wish['heeds'] {
  return role === 'check' && checkConcurrency === undefined ? ['cpu', 'memory'] : ['memory'];
}

/** A service of the project's own that started for the baseline, and does not now, was broken by the commit. */
function blameCommit(error: unknown, { build }: StageRun): CommandResult {
  const hasStarted = build.ledger !== null && build.ledger.length > 0;
  if (!(error instanceof ServiceFailure) || typeof error.service === 'string' || !hasStarted) throw error;
  return { exitCode: 1, output: error.account, durationMs: 0 };
}

async function reportSandboxFault(run: StageRun, sandbox: Sandbox, { exitCode, output }: CommandResult) {
  if (exitCode === 0) return;
  if (/^(bwrap|sandbox-exec): .*\n$/.test(output)) {
    throw new BuildStop(
      `The sandbox could not start (${oneLine(output)}).`,
      'Mend that and resume, or set sandbox.mode to "off".',
    );
  }
  if (!sandbox.hasNamespaces && /Operation not permitted|\bEPERM\b/i.test(output))
    await run.record((tx) => warn(tx, SEATBELT_REFUSED));
}
