import { createEventBus } from "./event-bus.ts";
import type { ExtensionRuntime } from "./types.ts";

export function createExtensionRuntime(): ExtensionRuntime {
  return {
    flagValues: new Map(),
    events: createEventBus(),
    pendingProviderRegistrations: [],
    pendingNativeProviderRegistrations: [],
  };
}
