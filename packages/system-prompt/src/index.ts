import type { ExtensionAPI, ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { describeTotal, formatParts, splitIntoParts } from "./parts.ts";
import { previewPrompt } from "./preview.ts";
import { type LatestTurn, type Trace, traceOf } from "./trace.ts";

async function show(ctx: ExtensionCommandContext, trace: Trace, moment: string, query: string): Promise<void> {
  const parts = splitIntoParts(trace, ctx.cwd);
  const summary = `${describeTotal(parts)} · ${moment}`;
  if (ctx.mode !== "tui") {
    const report = `System prompt · ${summary}\n\n${formatParts(parts)}`;
    if (ctx.hasUI) ctx.ui.notify(report, "info");
    else console.error(report);
    return;
  }
  const { PromptViewer } = await import("./viewer.ts");
  await ctx.ui.custom<void>(
    (tui, theme, _keys, close) =>
      new PromptViewer({ parts, summary, query: query.trim(), theme, close, height: () => tui.terminal.rows }),
    { overlay: true, overlayOptions: { anchor: "top-left", width: "100%", maxHeight: "100%" } },
  );
}

export default function (pi: ExtensionAPI): void {
  let latest: LatestTurn | undefined;

  // By now every `before_agent_start` handler has run, whatever the order of the extensions.
  pi.on("turn_start", (_event, ctx) => {
    latest = { text: ctx.getSystemPrompt(), trace: ctx.getSystemPromptTrace?.() };
  });
  pi.on("session_start", () => {
    latest = undefined;
  });

  pi.registerCommand("system-prompt", {
    description: "Show the system prompt, and where each part came from",
    async handler(query, ctx) {
      if (latest) return show(ctx, traceOf(ctx, latest), "as of the latest turn", query);
      const preview = await previewPrompt(ctx);
      if (!preview) return show(ctx, traceOf(ctx), "no turn yet, so extensions may still change it", query);
      await show(ctx, preview.trace, "as the next turn would begin", query);
      if (!preview.leftMark) return;
      ctx.ui.notify("Reloading the extensions, since one would take the preview for the first turn.", "info");
      await ctx.reload();
    },
  });
}
