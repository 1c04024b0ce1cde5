import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { type Choice, nameOf } from "./config.ts";

export type Detour = (ctx: ExtensionContext, to: Choice, why: string, type: "info" | "warning") => Promise<void>;

const STATUS_KEY = "router";

/** Switches models for the rest of the task, always aloud. When the task ends, the user's own choice comes back. */
export function createDetour(pi: ExtensionAPI): Detour {
  let home: Choice | undefined;
  let isOwnSwitch = false;

  async function select({ model, thinkingLevel }: Choice): Promise<void> {
    isOwnSwitch = true;
    try {
      await pi.setModel(model);
      if (thinkingLevel) pi.setThinkingLevel(thinkingLevel);
    } finally {
      isOwnSwitch = false;
    }
  }

  function leave(ctx: ExtensionContext): Choice | undefined {
    const origin = home;
    home = undefined;
    if (origin) ctx.ui.setStatus(STATUS_KEY, undefined);
    return origin;
  }

  // A model that the user picks meanwhile is theirs to keep.
  pi.on("model_select", (_event, ctx) => {
    if (!isOwnSwitch) leave(ctx);
  });

  pi.on("agent_settled", async (_event, ctx) => {
    const origin = leave(ctx);
    if (!origin) return;
    const hasMoved = !ctx.model || nameOf(ctx.model) !== nameOf(origin.model);
    await select(origin);
    if (hasMoved) ctx.ui.notify(`router: back to ${nameOf(origin.model)}`, "info");
  });

  return async (ctx, to, why, type) => {
    home ??= ctx.model && { model: ctx.model, thinkingLevel: pi.getThinkingLevel() };
    await select(to);
    ctx.ui.setStatus(STATUS_KEY, `router → ${nameOf(to.model)}`);
    ctx.ui.notify(`router: switched to ${nameOf(to.model)} ${why}`, type);
  };
}
