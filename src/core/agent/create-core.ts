import { createHeadlessUI } from "../extensions/headless-ui.ts";
import { reportFailure } from "../extensions/lifetime.ts";
import { createExtension } from "../extensions/run-factory.ts";
import { ExtensionRunner } from "../extensions/runner.ts";
import { DEFAULT_THINKING_LEVEL } from "../models/thinking.ts";
import { createSyntheticSourceInfo } from "../resources.ts";
import { Activity } from "./activity.ts";
import type { SessionCore } from "./core.ts";
import { createRunnerHost } from "./extension-host.ts";
import { queuedTexts } from "./input.ts";
import { adoptExtensions } from "./lifecycle.ts";
import { fitThinkingLevel, recordSelection } from "./model-choice.ts";
import { SessionAgent } from "./session-agent.ts";
import { createToolbox, restoreTools } from "./session-tools.ts";
import type { AgentSessionConfig } from "./session-types.ts";
import { Transcript } from "./transcript.ts";

/** The parts that each need the core, and so are added to it afterwards. */
type Linked = "agent" | "runner" | "tools";

function announceQueues(core: SessionCore): void {
  const { steering, followUps } = core.agent;
  let announced = JSON.stringify([[], []]);
  const onChange = (): void => {
    const [steeringTexts, followUp] = [queuedTexts(steering), queuedTexts(followUps)];
    const texts = JSON.stringify([steeringTexts, followUp]);
    if (texts !== announced) core.emit({ type: "queue_update", steering: steeringTexts, followUp });
    announced = texts;
  };
  steering.onChange = onChange;
  followUps.onChange = onChange;
}

export function createCore(config: AgentSessionConfig): SessionCore {
  const { cwd, sessionManager, model, thinkingLevel = DEFAULT_THINKING_LEVEL } = config;
  const unlinked: Omit<SessionCore, Linked> = {
    config,
    cwd,
    sessionManager,
    settings: config.settingsManager,
    models: config.modelRuntime,
    resources: config.resourceLoader,
    transcript: new Transcript(sessionManager),
    activity: new Activity(),
    prompt: { compared: [] },
    retry: { attempt: 0, requested: 0 },
    itself: createExtension({
      path: "<session>",
      sourceInfo: createSyntheticSourceInfo("<session>", { source: "builtin" }),
    }),
    started: new Set(),
    asides: [],
    forNextPrompt: [],
    nestedCalls: new Map(),
    listeners: new Set(),
    scopedModels: config.scopedModels ?? [],
    bindings: {},
    isBound: false,
    isClosed: false,
    abortCount: 0,
    exitCode: undefined,
    emit(event) {
      for (const listener of [...core.listeners]) {
        try {
          listener(event);
        } catch (error) {
          // A fault in drawing must not leave a tool call without its result.
          reportFailure(core.itself, event.type, error);
        }
      }
    },
  };
  const core = unlinked as SessionCore;
  const linked: Pick<SessionCore, Linked> = {
    agent: new SessionAgent(core),
    runner: new ExtensionRunner(createRunnerHost(core), createHeadlessUI(config.appearance)),
    tools: createToolbox(core, config),
  };
  Object.assign(core, linked);
  core.itself.host = core.runner.host;
  Object.assign(core.agent.state, { model, thinkingLevel: fitThinkingLevel(model, thinkingLevel) });
  announceQueues(core);
  adoptExtensions(core, core.resources.getExtensions().extensions);
  if (sessionManager.getEntryCount() === 0) recordSelection(core);
  else restoreTools(core);
  return core;
}
