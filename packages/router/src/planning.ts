import { contentText } from "@earendil-works/pi-ai";
import {
  buildSessionContext,
  convertToLlm,
  type ExtensionAPI,
  type ExtensionCommandContext,
  type ExtensionContext,
  serializeConversation,
} from "@earendil-works/pi-coding-agent";
import { PierError, reportFault } from "pier-agent";
import { Type } from "typebox";
import { type Choice, type Config, lookUp, nameOf } from "./config.ts";
import type { Detour } from "./detour.ts";

const WHAT_A_PLAN_IS =
  "Write a plan that another model can follow: numbered steps, the files that each touches, the risks, and how to check the result.";
const WRITING_TOOLS = ["edit", "write"];

function planner(config: Config, ctx: ExtensionContext): Choice {
  if (!config.plan)
    throw new PierError("NO_PLANNER", "no planning model is set", {
      hint: "add `plan: provider/model` to config/router.yaml",
    });
  const found = lookUp(config.plan, ctx);
  if (found instanceof Error) throw found;
  return found;
}

/** `/plan`: the strong model takes one task, looks around, and ends with a plan. */
export function registerPlanCommand(pi: ExtensionAPI, configOf: () => Config, detour: Detour): void {
  let isPlanning = false;
  pi.on("agent_settled", () => {
    isPlanning = false;
  });
  pi.on("tool_call", ({ toolName }) => {
    if (!isPlanning || !WRITING_TOOLS.includes(toolName)) return undefined;
    return { block: true, reason: "This turn is for planning. Read what you need, and reply with the plan." };
  });

  async function plan(task: string, ctx: ExtensionCommandContext): Promise<void> {
    if (!task.trim()) throw new PierError("BAD_USAGE", "usage: /plan <task>");
    await ctx.waitForIdle();
    await detour(ctx, planner(configOf(), ctx), "for planning", "info");
    isPlanning = true;
    pi.sendUserMessage(`${task.trim()}\n\nChange nothing yet. ${WHAT_A_PLAN_IS}`);
  }

  pi.registerCommand("plan", {
    description: "Have the strong model plan a task",
    handler: (task, ctx) => plan(task, ctx).catch((error) => reportFault(ctx, error)),
  });
}

/** The same for a run that nobody watches: the working model asks the strong one. */
export function registerPlanTool(pi: ExtensionAPI, config: Config): void {
  pi.registerTool({
    name: "plan",
    label: "Plan",
    description:
      "Ask a stronger model for a plan. It sees this conversation and has no tools, so read the key files first. Use it before work of several steps, or when stuck.",
    annotations: { readOnlyHint: true },
    parameters: Type.Object({ task: Type.String({ description: "What needs planning" }) }),
    async execute(_id, { task }, signal, _onUpdate, ctx) {
      const { model, thinkingLevel = "high" } = planner(config, ctx);
      ctx.ui.notify(`router: asking ${nameOf(model)} for a plan`, "info");
      const history = serializeConversation(convertToLlm(buildSessionContext(ctx.sessionManager.getBranch()).messages));
      const content = `<conversation>\n${history}\n</conversation>\n\nThe task: ${task}`;
      const context = {
        systemPrompt: `You advise a coding agent. ${WHAT_A_PLAN_IS}`,
        messages: [{ role: "user" as const, content, timestamp: Date.now() }],
      };
      const reasoning = thinkingLevel === "off" ? undefined : thinkingLevel;
      const reply = await ctx.modelRegistry.streamSimple(model, context, { signal, reasoning }).result();
      if (reply.errorMessage)
        throw new Error(`${nameOf(model)} gave no plan (${reply.errorMessage}); plan it yourself`);
      const details = { model: nameOf(model) };
      return { content: [{ type: "text", text: contentText(reply.content) }], details, usage: reply.usage };
    },
  });
}
