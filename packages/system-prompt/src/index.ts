import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { describeTotal, formatParts, splitIntoParts } from "./parts.ts";
import { type LatestTurn, traceOf } from "./trace.ts";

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
      const parts = splitIntoParts(traceOf(ctx, latest), ctx.cwd);
      const moment = latest ? "as of the latest turn" : "no turn yet, so extensions may still change it";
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
    },
  });
}
