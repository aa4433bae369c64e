// The one way out of a sandbox that has no network.
import { once } from 'node:events';
import { type AddressInfo, createServer, Server } from 'node:net';
import type { Environment } from '../../core/config/settings.ts';
import { type Address, LOOPBACK, parseRule } from '../../core/shell/hosts.ts';
import { openProxy, withoutBrackets } from './proxy.ts';

export interface Gateway {
  /** Goes between the sandbox's arguments and the command's. It needs Node's channel on descriptor 3. */
  launcher: string[];
  /** Points installers at the proxy. */
  env: Record<string, string>;
  /** The same for Maven and Gradle, to be added to their other options. */
  javaOptions: string;
  /** The ports of the machine's loopback that the sandbox has to leave open. */
  ports: number[];
  /** Takes a message of the launcher's. */
  adopt(index: unknown, handle: unknown): void;
  readonly refused: ReadonlySet<string>;
  close(): void;
}

const PROXY: Address = { host: '127.0.0.1', port: 13128 };
/** The sandbox has no right to listen below this. */
const LOWEST_PORT = 1024;

const LISTEN = `
const listen = ([host, port], index) => new Promise((done) => {
  const server = require('node:net').createServer().on('error', done);
  server.listen({ host, port }, () => process.send(index, server, () => server.close(done)));
});
Promise.all(JSON.parse(process.argv[1]).map(listen)).then(() => process.disconnect());`;
const LAUNCH = `
(cd / && NODE_OPTIONS= NODE_EXTRA_CA_CERTS= exec "$0" -e "$1" "$2")
shift 2
unset NODE_CHANNEL_FD NODE_CHANNEL_SERIALIZATION_MODE
exec "$@" 3>&-`;

/**
 * For a sandbox with a loopback of its own. Before the command starts, a short script listens there and hands its
 * sockets to the worker. So nothing of Specmill's runs beside the command, and no port is opened on the machine.
 */
export function openGateway(rules: readonly string[], workersEnv: Environment): Gateway {
  const proxy = openProxy(rules, workersEnv);
  const servers: Server[] = [];
  const { passed, direct } = routeLoopback(rules);
  const addresses = [PROXY, ...passed];
  const listeners = addresses.map(({ host, port }) => [
    host === 'localhost' ? PROXY.host : withoutBrackets(host),
    port,
  ]);
  return {
    launcher: ['/bin/sh', '-c', LAUNCH, process.execPath, LISTEN, JSON.stringify(listeners)],
    ...pointAt(PROXY, direct),
    ports: [],
    refused: proxy.refused,
    adopt(index, handle) {
      const address = addresses[Number(index)];
      if (!address || !(handle instanceof Server)) return;
      servers.push(handle);
      handle.on('error', () => {});
      handle.on('connection', (client) => {
        client.allowHalfOpen = true;
        if (address === PROXY) proxy.serve(client);
        else proxy.forward(client, address);
      });
    },
    close() {
      for (const server of servers) server.close();
      proxy.close();
    },
  };
}

/** For a sandbox that shares the machine's loopback. The proxy listens there while the command runs. */
export async function openSharedGateway(rules: readonly string[], workersEnv: Environment): Promise<Gateway> {
  const proxy = openProxy(rules, workersEnv);
  const server = createServer({ allowHalfOpen: true }, proxy.serve);
  await once(server.listen(0, PROXY.host), 'listening');
  const { port } = server.address() as AddressInfo;
  const { passed, direct } = routeLoopback(rules);
  return {
    launcher: [],
    ...pointAt({ ...PROXY, port }, direct),
    ports: [port, ...passed.map((address) => address.port)],
    refused: proxy.refused,
    adopt() {},
    close() {
      server.close();
      proxy.close();
    },
  };
}

function routeLoopback(rules: readonly string[]): { passed: Address[]; direct: string[] } {
  // A server that the command starts must not be looked for through the proxy. So an allowed port of the
  // machine's loopback, as a local registry's, is passed through to the same port in the sandbox.
  const local = rules.map(parseRule).filter(({ host }) => LOOPBACK.includes(host));
  const passed = local.flatMap(({ host, port }) => (port && port >= LOWEST_PORT ? { host, port } : []));
  const proxied = local.filter(({ port }) => !port || port < LOWEST_PORT).map(({ host }) => host);
  const direct = LOOPBACK.filter((host) => !proxied.includes(host)).map(withoutBrackets);
  return { passed, direct };
}

function pointAt({ host, port }: Address, direct: string[]): Pick<Gateway, 'env' | 'javaOptions'> {
  const url = `http://${host}:${port}`;
  const java = ['http', 'https'].map(
    (scheme) => `-D${scheme}.proxyHost=${host} -D${scheme}.proxyPort=${port}`,
  );
  const each = (value: string, ...names: string[]) => names.map((name) => [name, value]);
  const env = Object.fromEntries([
    ...each(url, 'http_proxy', 'https_proxy', 'HTTP_PROXY', 'HTTPS_PROXY'),
    // These beat a proxy in an installer's own config, which the sandbox could not reach.
    ...each(url, 'npm_config_proxy', 'npm_config_https_proxy', 'YARN_HTTP_PROXY', 'YARN_HTTPS_PROXY'),
    ...each(direct.join(), 'no_proxy', 'NO_PROXY', 'npm_config_noproxy'),
    ...each('', 'all_proxy', 'ALL_PROXY'),
  ]);
  return { env, javaOptions: java.join(' ') };
}
