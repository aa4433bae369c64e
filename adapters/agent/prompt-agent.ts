import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isPreset } from '../../core/agents/presets.ts';
import { UserError } from '../../core/base/errors.ts';
import { quote } from '../../core/base/shell.ts';
import type { CommandResult } from '../../core/checks/results/command.ts';
import type { Environment } from '../../core/config/settings.ts';
import { findProgram } from '../sandbox/find-program.ts';
import { type CommandOptions, runCommand } from '../sandbox/run-command.ts';

interface Prompted extends Pick<CommandOptions, 'cwd' | 'timeoutMs' | 'signal' | 'onOutput'> {
  command: string;
  prompt: string;
  env: Environment;
  /** For Specmill's own files, outside the checkout. */
  folder: string;
}

/** These would send an agent's git, or its `specmill`, back to the folder that Specmill was started in. */
const MISLEADING = /^(GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY)|npm_lifecycle_script)$/;

/** The user's own variables, as an agent gets them. */
export function inheritedBy(env: Environment): Record<string, string> {
  return Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) =>
      value === undefined || MISLEADING.test(name) ? [] : [[name, value]],
    ),
  );
}

/** Runs a shell command as the user, with a prompt on its standard input. It cannot outlive this process. */
export async function promptAgent({
  command,
  prompt,
  env,
  folder,
  ...options
}: Prompted): Promise<CommandResult> {
  const input = join(folder, 'prompt');
  await writeFile(input, prompt, { mode: 0o600 });
  return runCommand(`exec <${quote(input)}; ${command}`, {
    ...options,
    env: { ...inheritedBy(env), PWD: options.cwd },
    sandbox: null,
    pipePath: join(folder, 'output'),
  });
}

/** Whether a command exists is known only once a shell has tried it. */
export function requireAgent(agent: string | undefined, env: Environment): void {
  if (agent === undefined || !isPreset(agent) || findProgram(agent, env)) return;
  throw new UserError(
    `${agent} is not on the PATH. Install it, or give --with the command that starts your agent.`,
  );
}
