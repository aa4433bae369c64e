import { EventEmitter } from 'node:events';
import type { Store } from './store.ts';

/** Who hears each channel in this process. `subscribe` asks the database for a channel's notices. */
export function openListeners(subscribe: (channel: string) => Promise<unknown>) {
  const emitter = new EventEmitter().setMaxListeners(0);
  const listen: Store['listen'] = async (channel, onNotice) => {
    // Its own function, so that stopping twice removes no other listener.
    const listener = (payload: string) => onNotice(payload);
    const stop = async () => void emitter.off(channel, listener);
    emitter.on(channel, listener);
    await subscribe(channel).catch(async (error: unknown) => {
      await stop();
      throw error;
    });
    return stop;
  };
  return {
    listen,
    channels: () => emitter.eventNames().map(String),
    tell: (channel: string, payload: string) => void emitter.emit(channel, payload),
  };
}
