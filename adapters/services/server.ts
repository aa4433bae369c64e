import { BuildStop } from '../../core/base/errors.ts';
import { CONFIG_FILE } from '../../core/config/config.ts';
import type { Environment } from '../../core/config/settings.ts';
import type { CommandOptions } from '../sandbox/run-command.ts';

/** Where one service is to run. */
export interface Berth {
  /** Its own. Empty unless `isKept`. */
  folder: string;
  /** An earlier command of the same run has used the folder, so the worker must not write to it. */
  isKept: boolean;
  port: number;
  /** Whether others can reach that port. */
  isExposed: boolean;
  /** Specmill's own folder. */
  home: string;
  /** The worker's. */
  env: Environment;
  /** How the command that needs it is confined. */
  options: Omit<CommandOptions, 'timeoutMs'>;
}

export interface Server {
  start: string;
  ready: string;
  readySeconds: number;
  /** What stops it cleanly. */
  signal: 'INT' | 'TERM';
  env: Record<string, string>;
}

/** The log is this server's own, whereas an answer on its port might be another's. */
export const SAYS_READY = {
  ready: 'grep -qi "ready to accept connections" "$SERVICE_DIR.log"',
  readySeconds: 60,
};

export function missingProgram(service: string, program: string, debianPackage: string): BuildStop {
  return new BuildStop(
    `The service "${service}" needs ${program}, which was not found.`,
    'Install it where checks run ' +
      `(\`apt-get install ${debianPackage}\` on Debian) and resume, or change "services" in ${CONFIG_FILE} and add -c to \`specmill run\`.`,
  );
}
