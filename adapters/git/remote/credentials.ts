import { LRUCache } from 'lru-cache';
import { Refusal } from '../../../core/base/errors.ts';
import { readGitHubToken } from '../../../core/config/settings.ts';
import type { EnvironmentOptions } from '../base/environment.ts';

interface Credentials {
  username: string;
  password: string;
}

const remembered = new LRUCache<string, Credentials>({ max: 1000 });

const USER_INFO = /^([a-z][a-z0-9+.-]*:\/\/)([^/]*)@/i;
const HTTP = /^https?:\/\//i;
// The secret is in the environment, not in this text, which shows in the process list. Its name has no
// GIT_, because git-lfs writes such variables to its log. Given LOGIN_REFUSED_FILE, it stops once refused.
const HELPER = `!f() { case "$1" in
  get) test -e "$LOGIN_REFUSED_FILE" || printf 'username=%s\\npassword=%s\\n' "$LOGIN_NAME" "$LOGIN_SECRET";;
  erase) test -z "$LOGIN_REFUSED_FILE" || : >"$LOGIN_REFUSED_FILE";;
esac; }; f`.replaceAll('\n', ' ');

/** Returns the URL without its credentials, which stay in this process's memory for transport to it. */
export function takeCredentials(url: string): string {
  if (HTTP.test(url) && !URL.canParse(url)) {
    throw new Refusal(
      'The repository URL is not valid. In a password, write /, ? and # as %2F, %3F and %23.',
    );
  }
  const [match, scheme = '', userInfo = ''] = USER_INFO.exec(url) ?? [];
  if (match === undefined) return url;
  const [username = '', ...password] = userInfo.split(':');
  // Over ssh the name is part of the address.
  if (!HTTP.test(url)) return `${scheme}${username}@${url.slice(match.length)}`;
  const plain = scheme + url.slice(match.length);
  remembered.set(plain, { username: decode(username), password: decode(password.join(':')) });
  return plain;
}

/** The ways to log in to a URL, in the order to try them. The last is the user's own credential helpers. */
export function loginsFor(url: string): EnvironmentOptions[] {
  if (!HTTP.test(url)) return [{}];
  const site = new URL(url).origin;
  const given = remembered.get(url);
  const token = site === 'https://github.com' ? readGitHubToken(process.env) : null;
  const known = [
    ...(given ? [given] : []),
    ...(token ? [{ username: 'x-access-token', password: token }] : []),
  ];
  return [
    ...known.map(({ username, password }) => ({
      // The empty value drops the user's helpers, which git would ask to store the secret.
      config: { [`credential.${site}.helper`]: ['', HELPER] },
      env: { LOGIN_NAME: username, LOGIN_SECRET: password },
    })),
    given?.password === '' ? { config: { [`credential.${site}.username`]: given.username } } : {},
  ];
}

/** Takes secrets out of what git or a server said about a URL. */
export function hideCredentials(text: string, url: string): string {
  const given = remembered.get(url);
  const secrets = [given?.password || given?.username, readGitHubToken(process.env)];
  return secrets.reduce<string>(
    (hidden, secret) => (secret ? hidden.replaceAll(secret, '***') : hidden),
    text.replace(/(https?:\/\/)[^\s/]*@/gi, '$1'),
  );
}

function decode(text: string): string {
  return new URLSearchParams(`v=${text.replace(/[+&]/g, encodeURIComponent)}`).get('v') ?? text;
}
