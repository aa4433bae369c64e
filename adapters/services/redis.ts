import { quote } from '../../core/base/shell.ts';
import type { Environment } from '../../core/config/settings.ts';
import { findProgram } from '../sandbox/find-program.ts';
import { type Berth, missingProgram, SAYS_READY, type Server } from './server.ts';

function findRedis(env: Environment): string {
  const program = findProgram('redis-server', env) ?? findProgram('valkey-server', env);
  if (!program) throw missingProgram('redis', 'redis-server', 'redis-server');
  return program;
}

export function planRedis({ port, env }: Berth): Server {
  // With any save point it saves as it stops, for the next command of the run.
  const flags = `--port ${port} --bind 127.0.0.1 -::1 --dir "$SERVICE_DIR" --save 86400 1`;
  return {
    ...SAYS_READY,
    start: `exec ${quote(findRedis(env))} ${flags}`,
    signal: 'TERM',
    env: { REDIS_URL: `redis://127.0.0.1:${port}` },
  };
}
