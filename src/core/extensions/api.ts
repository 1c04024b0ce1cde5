import { PierError, unsupported } from "../../base/errors.ts";
import { assertLive, onRelease, reportFailure } from "./lifetime.ts";
import { createRegistrations } from "./registrations.ts";
import type { EventBus, Extension, ExtensionAPI, ExtensionRuntime, SessionActions, Untyped } from "./types.ts";

type Methods = Record<string, (...args: Untyped[]) => unknown>;

const SESSION_ACTIONS = [
  "sendMessage",
  "sendUserMessage",
  "appendEntry",
  "appendUsage",
  "setLabel",
  "getSessionName",
  "setSessionName",
  "getAllTools",
  "getActiveTools",
  "setActiveTools",
  "getCommands",
  "getSettings",
  "getExtensions",
  "setModel",
  "getThinkingLevel",
  "setThinkingLevel",
] as const satisfies readonly (keyof SessionActions)[];

/** Members of Pi's `pi` that serve its built-in MCP client, codemode and virtual models. */
export const UNSUPPORTED_METHODS = [
  "registerMcpServer",
  "unregisterMcpServer",
  "getMcpServers",
  "registerPendingNamespace",
  "getPendingNamespaces",
  "registerVirtualModel",
  "unregisterVirtualModel",
];

function callSession(extension: Extension, name: keyof SessionActions, args: unknown[]): unknown {
  if (!extension.host) {
    throw new PierError("NO_SESSION_YET", `pi.${name} needs a session, and there is none while extensions load`, {
      hint: 'call it from `pi.on("session_start", …)`',
    });
  }
  return Reflect.apply(extension.host.actionsFor(extension)[name], undefined, args);
}

/** The extension's view of the bus: its listeners go when it goes, and their errors never reach the sender. */
function ownEvents(extension: Extension, bus: EventBus): EventBus {
  return {
    emit: (channel, data) => bus.emit(channel, data),
    on(channel, listener) {
      assertLive(extension);
      const guarded = async (data: unknown): Promise<void> => {
        try {
          await listener(data);
        } catch (error) {
          reportFailure(extension, `pi.events "${channel}"`, error);
        }
      };
      return onRelease(extension, bus.on(channel, guarded));
    },
  };
}

export function createExtensionAPI(
  extension: Extension,
  { cwd, runtime, eventBus }: { cwd: string; runtime: ExtensionRuntime; eventBus?: EventBus },
): ExtensionAPI {
  const exec: ExtensionAPI["exec"] = async (command, args, options) => {
    const { execCommand } = await import("../exec.ts");
    return execCommand(command, args, options?.cwd ?? cwd, options);
  };
  const methods: Methods = { ...createRegistrations(extension, runtime), exec };
  for (const name of SESSION_ACTIONS) methods[name] = (...args) => callSession(extension, name, args);
  for (const name of UNSUPPORTED_METHODS) {
    methods[name] = () => {
      throw unsupported(`pi.${name}`);
    };
  }
  const guarded: Methods = {};
  for (const [name, method] of Object.entries(methods)) {
    guarded[name] = (...args) => {
      assertLive(extension);
      return method(...args);
    };
  }
  return { ...guarded, events: ownEvents(extension, eventBus ?? runtime.events) } as ExtensionAPI;
}
