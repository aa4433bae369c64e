import { IncomingMessage } from 'node:http';

const UPGRADES = new WeakSet<object>();

/**
 * A request that counts as an upgrade only if it asks for a WebSocket. Node would otherwise keep from
 * Express any that merely offers HTTP/2, as Java's client does with each one that it sends.
 */
export class WebSocketOnlyRequest extends IncomingMessage {
  get upgrade(): boolean {
    return UPGRADES.has(this) && this.headers.upgrade?.toLowerCase() === 'websocket';
  }

  set upgrade(asked: boolean) {
    if (asked) UPGRADES.add(this);
    else UPGRADES.delete(this);
  }
}
