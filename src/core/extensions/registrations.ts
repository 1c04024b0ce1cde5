import type { Provider } from "@earendil-works/pi-ai";
import { checkEventName } from "./known-events.ts";
import { reportFailure } from "./lifetime.ts";
import { addProvider, removeProvider } from "./providers.ts";
import type {
  AnyHandler,
  EntryRenderer,
  Extension,
  ExtensionRuntime,
  MarkdownMessageType,
  MessageRenderer,
  ProviderConfig,
  ProviderRegistration,
  Registrations,
  ToolDefinition,
} from "./types.ts";
import { checkCommand, checkFlag, checkFunction, checkTool } from "./validate.ts";

const CONVERSATION_MARKDOWN: readonly MarkdownMessageType[] = ["user", "assistant", "assistant-thinking"];

function subscribe(extension: Extension, event: string, handler: AnyHandler): () => void {
  checkFunction(`the handler of "${event}"`, handler);
  const mistake = checkEventName(event);
  if (mistake && extension.host) reportFailure(extension, "pi.on", [mistake.message, mistake.hint].join("; "));
  else if (mistake) extension.warnings.push({ type: "warning", path: extension.path, ...mistake });

  const update = (change: (handlers: AnyHandler[]) => AnyHandler[]): void => {
    extension.handlers.set(event, change(extension.handlers.get(event) ?? []));
    extension.host?.changed("handlers");
  };
  // A wrapper of its own lets one function be subscribed twice and removed once.
  const subscribed: AnyHandler = (payload, ctx) => handler(payload, ctx);
  update((handlers) => [...handlers, subscribed]);
  return () => update((handlers) => handlers.filter((other) => other !== subscribed));
}

/** The members of `pi` that write to the extension's own record. */
export function createRegistrations(extension: Extension, runtime: ExtensionRuntime): Registrations {
  const { sourceInfo, path: extensionPath } = extension;
  return {
    on: (event, handler) => subscribe(extension, event, handler),
    registerTool(tool) {
      const definition = tool as ToolDefinition;
      checkTool(definition);
      extension.tools.set(definition.name, { definition, sourceInfo });
      extension.host?.changed("tools");
    },
    unregisterTool(name) {
      const existed = extension.tools.delete(name);
      extension.host?.changed("tools");
      return existed;
    },
    registerCommand(name, options) {
      checkCommand(name, options);
      extension.commands.set(name, { ...options, name, sourceInfo });
    },
    registerShortcut(shortcut, options) {
      checkFunction(`\`handler\` of the shortcut "${shortcut}"`, options?.handler);
      extension.shortcuts.set(shortcut, { ...options, shortcut, extensionPath });
    },
    registerFlag(name, options) {
      checkFlag(name, options);
      extension.flags.set(name, { ...options, name, extensionPath });
    },
    getFlag(name) {
      const flag = extension.flags.get(name);
      return flag && (runtime.flagValues.get(name) ?? flag.default);
    },
    registerMessageRenderer: (type, renderer) => void extension.messageRenderers.set(type, renderer as MessageRenderer),
    registerEntryRenderer: (type, renderer) => void extension.entryRenderers.set(type, renderer as EntryRenderer),
    registerToolRenderer: (resolver) => void extension.toolRenderers.push(resolver),
    registerMarkdownTransformer(transform, { messageTypes = CONVERSATION_MARKDOWN } = {}) {
      extension.markdownTransformer = (markdown, context) =>
        messageTypes.includes(context.messageType) ? transform(markdown, context) : markdown;
    },
    registerProvider(named: string | Provider, config: ProviderConfig = {}) {
      const registration: ProviderRegistration =
        typeof named === "string" ? { name: named, config } : { name: named.id, provider: named };
      addProvider(extension, registration);
    },
    unregisterProvider: (name) => removeProvider(extension, name),
  };
}
