import { PierError } from "../base/errors.ts";
import { AgentSession } from "../core/agent/session.ts";
import type { LoadExtensionsResult, SessionStartEvent, ToolDefinition } from "../core/extensions/types.ts";
import type { ResourceLoader } from "../core/resources.ts";
import { getDefaultSessionDir } from "../core/session/locate.ts";
import { SessionManager } from "../core/session/manager.ts";
import { resolveSessionDir } from "../core/session/open.ts";
import { appearanceOf } from "./appearance.ts";
import { chooseModel, type ModelWishes } from "./choose-model.ts";
import {
  type AgentSessionServices,
  createAgentSessionServices,
  type ServiceOverrides,
  servicesAround,
} from "./services.ts";
import { type ToolOptions, toToolSelection } from "./tool-selection.ts";

export interface SessionOptions extends ToolOptions, ModelWishes {
  customTools?: ToolDefinition[];
  /** By default a new conversation, saved where the `pi` command would save it. */
  sessionManager?: SessionManager;
  sessionStartEvent?: SessionStartEvent;
}

export interface CreateAgentSessionOptions extends SessionOptions, ServiceOverrides {
  /** Already loaded. By default everything that the `pi` command would load here. */
  resourceLoader?: ResourceLoader;
}

export interface CreateAgentSessionFromServicesOptions extends SessionOptions {
  services: AgentSessionServices;
}

export interface CreateAgentSessionResult {
  session: AgentSession;
  extensionsResult: LoadExtensionsResult;
  /** Why the model is not the one that was asked for, or why there is none. */
  modelFallbackMessage?: string;
}

function newConversation({ cwd, agentDir, settingsManager }: AgentSessionServices): SessionManager {
  const chosenDir = resolveSessionDir(undefined, { cwd, configuredDir: settingsManager.getSessionDir() });
  return SessionManager.create(cwd, chosenDir ?? getDefaultSessionDir(cwd, agentDir));
}

/** An extension belongs to one session, so a loader that has served another runs the factories again. */
async function ensureUnusedExtensions({ resourceLoader }: AgentSessionServices): Promise<void> {
  const areTaken = (): boolean => resourceLoader.getExtensions().extensions.some(({ host }) => host);
  if (areTaken()) await resourceLoader.reload();
  if (!areTaken()) return;
  throw new PierError("EXTENSIONS_IN_USE", "this resource loader's extensions already belong to another session", {
    hint: "give each session its own loader, or one whose reload() loads them afresh",
  });
}

/** Sessions that share a loader are made one at a time. */
const latestCreation = new WeakMap<ResourceLoader, Promise<unknown>>();

export function createAgentSessionFromServices(
  options: CreateAgentSessionFromServicesOptions,
): Promise<CreateAgentSessionResult> {
  const { resourceLoader } = options.services;
  const creation = Promise.allSettled([latestCreation.get(resourceLoader)]).then(() => assemble(options));
  latestCreation.set(resourceLoader, creation);
  return creation;
}

async function assemble(options: CreateAgentSessionFromServicesOptions): Promise<CreateAgentSessionResult> {
  const { services, scopedModels, customTools, sessionStartEvent } = options;
  await ensureUnusedExtensions(services);
  const sessionManager = options.sessionManager ?? newConversation(services);
  const { model, thinkingLevel, fallbackMessage } = await chooseModel(services, sessionManager, options);
  const session = new AgentSession({
    ...services,
    ...toToolSelection(options),
    sessionManager,
    model,
    thinkingLevel,
    scopedModels,
    customTools,
    sessionStartEvent,
    appearance: appearanceOf(() => services),
    exportPage: async (...page) => (await import("../ui/export-html/index.ts")).exportSessionToHtml(...page),
  });
  return { session, extensionsResult: services.resourceLoader.getExtensions(), modelFallbackMessage: fallbackMessage };
}

/** One agent with one conversation. Any number can run side by side in a process. */
export async function createAgentSession(options: CreateAgentSessionOptions = {}): Promise<CreateAgentSessionResult> {
  const overrides = { ...options, cwd: options.cwd ?? options.sessionManager?.getCwd() };
  const services = options.resourceLoader
    ? await servicesAround(options.resourceLoader, overrides)
    : await createAgentSessionServices(overrides);
  return createAgentSessionFromServices({ ...options, services });
}
