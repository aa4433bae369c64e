import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

export type Relay = Awaited<ReturnType<typeof startRelay>>;

/** Stands between one client and a server, as a network does. */
export async function startRelay(address: string) {
  const url = new URL(address);
  const target = { host: url.hostname, port: Number(url.port), noDelay: true };
  const links = new Map<Socket, Socket>();
  const silenced: Socket[] = [];
  let toSwallow = 0;
  const server = createServer({ noDelay: true }, (near) => {
    if (toSwallow-- > 0) return void silenced.push(near.on('error', () => {}).resume());
    const far = connect(target);
    const end = () => {
      if (links.delete(near)) for (const socket of [near, far]) socket.destroySoon();
    };
    links.set(near, far);
    for (const socket of [near, far]) socket.on('error', () => {}).on('close', end);
    near.pipe(far).pipe(near);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  url.port = String((server.address() as AddressInfo).port);

  function reset(): void {
    for (const socket of [...links].flat()) socket.destroy();
  }

  return {
    url: url.href,
    reset,
    /**
     * Neither end hears from the other again, not even that it has gone, and the next `more` connections get
     * no answer. Returns whether the client has given up.
     */
    silence(more = 0): () => boolean {
      toSwallow = more;
      const open = [...links.keys()];
      const spokenOn = new Set<Socket>();
      for (const [near, far] of links) {
        for (const socket of [near, far]) silenced.push(socket.unpipe().resume());
        near.on('data', () => spokenOn.add(near));
      }
      links.clear();
      // Just after a reset, the client may have no connection to speak on.
      return () => (spokenOn.size > 0 ? [...spokenOn] : open).every((socket) => socket.destroyed);
    },
    close(): void {
      server.close();
      reset();
      for (const socket of silenced) socket.destroy();
    },
  };
}
