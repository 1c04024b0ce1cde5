import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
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

export default function (pi: ExtensionAPI): void {
  // A fault in the user's file stops the package from loading, and with it an unattended run.
  readConfig({ cwd: process.cwd(), isProjectTrusted: () => false });
  let config: Config | undefined;
  const configOf = (ctx: ExtensionContext): Config => (config ??= readConfig(ctx));
  const detour = createDetour(pi);

  fallBackOnFailure(pi, configOf, detour);
  registerPlanCommand(pi, configOf, detour);
  pi.on("session_before_compact", (_event, ctx) => summarizer(configOf(ctx), ctx));
  pi.on("session_before_tree", ({ preparation }, ctx) =>
    preparation.userWantsSummary ? summarizer(configOf(ctx), ctx) : undefined,
  );

  pi.on("session_start", (_event, ctx) => {
    // A misspelt fallback should come to light now, not on the night when it is needed.
    for (const route of routesOf(configOf(ctx))) tryRoute(route, ctx);
    if (configOf(ctx).plan) registerPlanTool(pi, configOf);
  });

  pi.registerCommand("router", {
    description: "Show which model plans, summarises and stands in",
    handler: (_words, ctx) => ctx.ui.notify(describe(configOf(ctx)), "info"),
  });
}
