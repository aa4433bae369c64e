import { homedir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';
import { Refusal } from '../base/errors.ts';
import {
  CREDENTIAL_PATHS,
  CREDENTIAL_VARIABLES,
  type ModelSettings,
  readModelSettings,
} from './model-settings.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

/** Each is empty where it is not set. */
export interface Proxies {
  httpProxy: string;
  httpsProxy: string;
  noProxy: string;
}

/** What a process takes from its environment. Secrets are here and nowhere else. */
export interface Settings {
  home: string;
  /** Null means embedded. */
  servers: { redisUrl: string; databaseUrl: string } | null;
  /** Where `databaseUrl` is a pooler's: the server's own, for the one connection that listens. */
  directDatabaseUrl: string | null;
  /** `secrets` are the values to keep out of error messages. */
  model: ModelSettings & { proxies: Proxies | null; secrets: string[] };
  token: string | null;
  logLevel: string | null;
  github: { token: string | null; apiUrl: string | null; proxies: Proxies | null };
  linear: { apiKey: string | null; apiUrl: string | null; proxies: Proxies | null };
  webhook: { url: string | null; secret: string | null; proxies: Proxies | null };
  /** The whole environment, from which a check is given only what it may see. */
  env: Environment;
}

const LOG_LEVELS = ['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent'];

export function readSettings(env: Environment): Settings {
  const read = (name: string) => readVariable(env, name);
  const xdg = read('XDG_STATE_HOME');
  const stateFolder = xdg && isAbsolute(xdg) ? xdg : join(read('HOME') ?? homedir(), '.local', 'state');
  const proxies = readProxies((name) => read(name.toLowerCase()) ?? read(name) ?? '');
  const secrets = Object.keys(env)
    .filter((name) => CREDENTIAL_VARIABLES.test(name) && !CREDENTIAL_PATHS.test(name))
    .flatMap((name) => read(name) ?? []);
  return {
    home: resolve(read('SPECMILL_HOME') ?? join(stateFolder, 'specmill')),
    directDatabaseUrl: read('SPECMILL_DIRECT_DATABASE_URL'),
    servers: readServers(read('SPECMILL_REDIS_URL'), read('SPECMILL_DATABASE_URL')),
    model: { ...readModelSettings(read), proxies, secrets },
    token: read('SPECMILL_TOKEN'),
    logLevel: readLogLevel(read('SPECMILL_LOG_LEVEL')),
    github: { token: readGitHubToken(env), apiUrl: read('GITHUB_API_URL'), proxies },
    linear: { apiKey: read('LINEAR_API_KEY'), apiUrl: read('LINEAR_API_URL'), proxies },
    webhook: {
      url: readWebhookUrl(read('SPECMILL_WEBHOOK_URL')),
      secret: read('SPECMILL_WEBHOOK_SECRET'),
      proxies,
    },
    env,
  };
}

/** Git needs it too, in places that must work while another setting is wrong. */
export function readGitHubToken(env: Environment): string | null {
  return readVariable(env, 'GITHUB_TOKEN');
}

/** A secret that was pasted or read from a file often ends in a line feed. */
function readVariable(env: Environment, name: string): string | null {
  return env[name]?.trim() || null;
}

/** As curl reads them: a proxy with no scheme speaks plain HTTP. */
function readProxies(read: (name: string) => string): Proxies | null {
  const withScheme = (url: string) => (url === '' || url.includes('://') ? url : `http://${url}`);
  const [httpProxy, httpsProxy] = [withScheme(read('HTTP_PROXY')), withScheme(read('HTTPS_PROXY'))];
  return httpProxy || httpsProxy ? { httpProxy, httpsProxy, noProxy: read('NO_PROXY') } : null;
}

/** The URL is not shown, since one of Slack's is a secret. */
function readWebhookUrl(url: string | null): string | null {
  if (url === null || (/^https?:\/\/[^/@]+(\/|$)/i.test(url) && URL.canParse(url))) return url;
  throw new Refusal(
    'SPECMILL_WEBHOOK_URL cannot be posted to. Set it to an http or https URL with no user name or password in it.',
  );
}

function readLogLevel(level: string | null): string | null {
  if (level === null || LOG_LEVELS.includes(level)) return level;
  throw new Refusal(`SPECMILL_LOG_LEVEL is "${level}". Set it to one of ${LOG_LEVELS.join(', ')}.`);
}

function readServers(redisUrl: string | null, databaseUrl: string | null): Settings['servers'] {
  if (redisUrl && databaseUrl) return { redisUrl, databaseUrl };
  if (!redisUrl && !databaseUrl) return null;
  const names = ['SPECMILL_REDIS_URL', 'SPECMILL_DATABASE_URL'];
  const [set, unset] = redisUrl ? names : names.toReversed();
  throw new Refusal(
    `${set} is set but ${unset} is not. Set both to use servers, or neither to run embedded.`,
  );
}
