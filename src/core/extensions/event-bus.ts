import type { EventBus } from "./types.ts";

export type { EventBus };

export interface EventBusController extends EventBus {
  clear(): void;
}

/** Listeners run in order, before `emit` returns. */
export function createEventBus(): EventBusController {
  const channels = new Map<string, { listener: (data: unknown) => void }[]>();
  return {
    emit(channel, data) {
      for (const { listener } of channels.get(channel) ?? []) listener(data);
    },
    on(channel, listener) {
      const subscription = { listener };
      channels.set(channel, [...(channels.get(channel) ?? []), subscription]);
      return () => void channels.set(channel, channels.get(channel)?.filter((other) => other !== subscription) ?? []);
    },
    clear: () => channels.clear(),
  };
}
