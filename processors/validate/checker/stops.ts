import { BuildStop } from '../../../core/base/errors.ts';
import { wordsOf } from '../../../core/base/shell.ts';
import { headAndTail, shortCommit } from '../../../core/base/text.ts';
import { findMissingProgram, isInstallable } from '../../../core/checks/missing-program.ts';
import { commandsOf } from '../../../core/checks/projects.ts';
import type { Verdict } from '../../../core/checks/verdict.ts';
import { CONFIG_FILE } from '../../../core/config/config.ts';
import { isManifest } from '../../../core/files/manifests.ts';
import { leaveOut, ProjectLeftOut, projectsAt } from '../site/left-out.ts';
import type { Site } from '../site/site.ts';
import type { CheckRequest } from './request.ts';

const SHOWN_BYTES = 4000;

export function setupStop(verdict: Verdict, commit: string): BuildStop {
  const program = findMissingProgram(verdict);
  if (program) return missingProgramStop(verdict, program);
  return stop(
    `The set-up command \`${verdict.command}\` ${verdict.reason} on ${shortCommit(commit)}, before any task was to blame.`,
    `Mend the cause and resume, or set "setup" in ${CONFIG_FILE} and add -c to \`specmill run\`. ` +
      'Variables that it needs go in "sandbox.env".',
    verdict,
  );
}

/** Stops the build if a command failed for want of a program that no task could provide. */
export async function stopIfProgramIsMissing(
  site: Site,
  request: CheckRequest,
  verdict: Verdict,
): Promise<void> {
  const program = findMissingProgram(verdict);
  if (!program || request.purpose === 'final' || request.purpose === 'evidence') return;
  const { parts } = await projectsAt(site, request.commit);
  const part = parts.find((one) => commandsOf([one], 'checks').includes(verdict.command));
  if (part && (await leaveOut(site, request.commit, part, verdict))) throw new ProjectLeftOut();
  if (request.purpose === 'baseline') {
    const root = await site.mirror.listFolder(request.commit, '');
    const yetToBeInstalled = isInstallable(program) && ![...(root?.keys() ?? [])].some(isManifest);
    if (!yetToBeInstalled) throw missingProgramStop(verdict, program);
  } else if (!part?.isOptional && wordsOf(verdict.command).includes(program) && !isInstallable(program)) {
    // Only where the command itself names it: a script that calls it may be the candidate's own work.
    throw missingProgramStop(verdict, program);
  }
}

function missingProgramStop(verdict: Verdict, program: string): BuildStop {
  return stop(
    `\`${verdict.command}\` needs ${program}, which was not found.`,
    `Install it where checks run and resume, ` +
      `or change "check" or "setup" in ${CONFIG_FILE} and add -c to \`specmill run\`.`,
    verdict,
  );
}

function stop(problem: string, remedy: string, { output }: Verdict): BuildStop {
  return new BuildStop(problem, remedy, headAndTail(output, SHOWN_BYTES));
}
