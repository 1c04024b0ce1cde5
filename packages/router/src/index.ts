import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { requireConfig } from "pier-agent";
import { type Choice, type Config, nameOf, readConfig, routesOf, tryRoute } from "./config.ts";
import { createDetour } from "./detour.ts";
import { fallBackOnFailure } from "./fallback.ts";
import { registerPlanCommand, registerPlanTool } from "./planning.ts";

function summarizer(config: Config, ctx: ExtensionContext): Pick<Choice, "model"> | undefined {
  const model = tryRoute(config.summary, ctx)?.model;
  if (model) ctx.ui.notify(`router: ${nameOf(model)} writes the summary`, "info");
  return model && { model };
}

function describe({ plan, summary, fallback }: Config): string {
  return [
    `plan: ${plan?.name ?? "not set"}`,
    `summary: ${summary?.name ?? "the current model"}`,
    `fallback: ${fallback.map(({ name }) => name).join(" → ") || "none"}`,
  ].join("\n");
}

function start(pi: ExtensionAPI, ctx: ExtensionContext): Config {
  const config = readConfig(ctx);
  // A misspelt fallback should come to light now, not on the night when it is needed.
  for (const route of routesOf(config)) tryRoute(route, ctx);
  if (config.plan) registerPlanTool(pi, config);
  return config;
}

export default function (pi: ExtensionAPI): void {
  const configOf = requireConfig(pi, (ctx) => start(pi, ctx));
  const detour = createDetour(pi);

  fallBackOnFailure(pi, configOf, detour);
  registerPlanCommand(pi, configOf, detour);
  pi.on("session_before_compact", (_event, ctx) => summarizer(configOf(), ctx));
  pi.on("session_before_tree", ({ preparation }, ctx) =>
    preparation.userWantsSummary ? summarizer(configOf(), ctx) : undefined,
  );

  pi.registerCommand("router", {
    description: "Show which model plans, summarises and stands in",
    handler: (_words, ctx) => ctx.ui.notify(describe(configOf()), "info"),
  });
}
