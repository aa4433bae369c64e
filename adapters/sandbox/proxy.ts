import { createServer, type IncomingMessage, request as requestHttp, type ServerResponse } from 'node:http';
import { request as requestHttps } from 'node:https';
import { connect, type Socket } from 'node:net';
import querystring from 'node:querystring';
import type { Duplex } from 'node:stream';
import type { Environment } from '../../core/config/settings.ts';
import { type Address, addressOf, allows, findUpstream, formatAddress } from '../../core/shell/hosts.ts';

/** An HTTP proxy for one command. It listens nowhere: it is handed its connections. */
export interface AllowListProxy {
  serve(client: Socket): void;
  /** Joins a connection to an address that the caller knows to be allowed. */
  forward(client: Socket, address: Address): void;
  /** The addresses that were asked for and are not allowed. */
  readonly refused: ReadonlySet<string>;
  close(): void;
}

const MAX_REFUSED = 50;

/** `env` is the worker's, which may have a proxy of its own. */
export function openProxy(rules: readonly string[], env: Environment): AllowListProxy {
  const refused = new Set<string>();
  const open = new Set<Duplex>();
  const track = <T extends Duplex>(socket: T): T => {
    open.add(socket);
    return socket.on('error', () => socket.destroy()).on('close', () => open.delete(socket));
  };
  const admit = (url: string): Address | null => {
    const address = addressOf(url);
    if (address && allows(rules, address)) return address;
    if (address && refused.size < MAX_REFUSED) refused.add(formatAddress(address));
    return null;
  };
  const dial = ({ host, port }: Address) =>
    track(connect({ host: withoutBrackets(host), port, allowHalfOpen: true }));

  function relay(request: IncomingMessage, response: ServerResponse): void {
    const { url = '', method } = request;
    const address = /^http:/i.test(url) ? admit(url) : null;
    if (!address)
      return void response
        .writeHead(403)
        .end('Specmill lets the shell reach only package registries and sandbox.hosts.\n');
    const { host, pathname, search } = new URL(url);
    const { 'proxy-connection': _, 'proxy-authorization': __, ...given } = request.headers;
    const headers = { ...given, host };
    const upstream = findUpstream(env, 'http', address);
    const sent = upstream
      ? askUpstream(upstream, { method, path: `http://${host}${pathname}${search}`, headers })
      : requestHttp({ method, path: pathname + search, headers, createConnection: () => dial(address) });
    sent.on('response', (reply) => {
      response.writeHead(reply.statusCode ?? 502, reply.rawHeaders);
      reply.on('error', () => response.destroy()).pipe(response);
    });
    sent.on('error', ({ message }) =>
      response.headersSent ? response.destroy() : response.writeHead(502).end(`${message}\n`),
    );
    response.on('close', () => sent.destroy());
    request.pipe(sent);
  }

  function tunnel({ url }: IncomingMessage, client: Duplex, head: Buffer): void {
    const answer = (status: string) => client.end(`HTTP/1.1 ${status}\r\nContent-Length: 0\r\n\r\n`);
    const address = admit(`https://${url}`);
    if (!address) return void answer('403 Forbidden');
    const fail = () => answer('502 Bad Gateway');
    const begin = (server: Duplex) => {
      server.off('error', fail);
      client.write('HTTP/1.1 200 Connection established\r\n\r\n');
      server.write(head);
      join(client, server);
    };
    const upstream = findUpstream(env, 'https', address);
    if (!upstream) {
      const server = dial(address);
      return void server.on('error', fail).on('connect', () => begin(server));
    }
    const path = formatAddress(address);
    const asked = askUpstream(upstream, { method: 'CONNECT', path, headers: { host: path } });
    asked.on('connect', ({ statusCode }, server, early) => {
      server.unshift(early);
      if (statusCode === 200) begin(server);
      else fail();
    });
    asked.on('error', fail).end();
  }

  function askUpstream(
    proxy: URL,
    { headers, ...options }: { method?: string; path: string; headers: object },
  ) {
    const login = `${querystring.unescape(proxy.username)}:${querystring.unescape(proxy.password)}`;
    const authorization = proxy.username && {
      'proxy-authorization': `Basic ${Buffer.from(login).toString('base64')}`,
    };
    const send = proxy.protocol === 'https:' ? requestHttps : requestHttp;
    const target = {
      host: withoutBrackets(proxy.hostname),
      port: proxy.port,
      servername: withoutBrackets(proxy.hostname),
    };
    return send({ ...options, ...target, agent: false, headers: { ...headers, ...authorization } }).on(
      'socket',
      track,
    );
  }

  const server = createServer(relay).on('connect', tunnel);
  return {
    refused,
    serve: (client) => void server.emit('connection', track(client)),
    forward: (client, address) => join(track(client), dial(address)),
    close() {
      for (const socket of open) socket.destroy();
    },
  };
}

function join(one: Duplex, other: Duplex): void {
  one.pipe(other).pipe(one);
  one.on('error', () => other.destroy());
  other.on('error', () => one.destroy());
}

export function withoutBrackets(host: string): string {
  return host.replace(/^\[|\]$/g, '');
}
