import { findProgram } from '../../../adapters/sandbox/find-program.ts';
import { inFolder } from '../../../core/base/in-folder.ts';
import { isInstallable, programOf } from '../../../core/checks/missing-program.ts';
import type { ProjectPart } from '../../../core/checks/projects.ts';
import { CONFIG_FILE } from '../../../core/config/config.ts';
import type { Environment } from '../../../core/config/settings.ts';
import { type Finding, found } from './finding.ts';

/** A finding for each command of each project, as it runs from the root. */
export function examineCommands(parts: readonly ProjectPart[], env: Environment): Finding[] {
  const supplied = new Set(parts.flatMap(({ tools }) => tools.map(({ name }) => name)));
  const hasSetup = parts.some(({ setup }) => setup.length > 0);
  const examine = (part: ProjectPart, subject: 'set-up' | 'check') => (own: string) => {
    const command = inFolder(part.dir, own);
    const program = programOf(own);
    const afterSetup = subject === 'check' && hasSetup;
    if (program === null || supplied.has(program) || findProgram(program, env))
      return found(subject, 'ok', command);
    if (afterSetup && isInstallable(program)) return found(subject, 'ok', command);
    const remedy = part.isOptional
      ? `Install it, or builds will leave out ${part.name}.`
      : `Install it${afterSetup ? ', unless set-up does' : ''}, or change the command in ${CONFIG_FILE}.`;
    const status = afterSetup || part.isOptional ? 'warning' : 'problem';
    return found(subject, status, `${command}: ${program} is not on the PATH.`, remedy);
  };
  const hasSubfolders = parts.some(({ dir }) => dir !== '.');
  return [...new Set(parts.map(({ dir }) => dir))].flatMap((dir) => {
    const own = parts.filter((part) => part.dir === dir);
    const findings = [
      ...own.flatMap((part) => part.setup.map(examine(part, 'set-up'))),
      ...own.flatMap((part) => part.checks.map(examine(part, 'check'))),
    ];
    return hasSubfolders && findings.length > 0 ? [found('project', 'ok', dir), ...findings] : findings;
  });
}
