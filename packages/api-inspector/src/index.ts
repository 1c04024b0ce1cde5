import { appendFileSync, mkdirSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { truncateToWidth } from "@earendil-works/pi-tui";
import { type Call, report } from "./call.ts";
import { detailSections, hasFailed, summaryLine } from "./format.ts";
import { recordCalls } from "./recorder.ts";

const NAME = "api-inspector";
const LOG_FLAG = "api-log";

function showLines(ctx: ExtensionContext, calls: Call[]): void {
  if (ctx.mode === "rpc")
    ctx.ui.setWidget(
      NAME,
      calls.map((call) => summaryLine(call)),
    );
  if (ctx.mode !== "tui") return;
  const draw = (call: Call, width: number): string => truncateToWidth(` ${summaryLine(call, width - 1)}`, width, "…");
  ctx.ui.setWidget(NAME, (_tui, theme) => ({
    render: (width) => calls.map((call) => theme.fg(hasFailed(call) ? "error" : "dim", draw(call, width))),
    invalidate() {},
  }));
}

function tell(ctx: ExtensionContext, text: string): void {
  if (ctx.hasUI) ctx.ui.notify(text, "info");
  else console.error(text);
}

async function expand(ctx: ExtensionContext, calls: Call[], words: string[]): Promise<void> {
  const unfolded = { tools: words.includes("tools"), strings: words.includes("strings") };
  const latest = calls.at(-1);
  if (!latest) return tell(ctx, "No model call has been made yet.");
  if (ctx.mode !== "tui") {
    const details = detailSections(report(latest), unfolded).flatMap(({ title, lines }) => [`── ${title}`, ...lines]);
    return tell(ctx, [...calls.map((call) => summaryLine(call)), ...details].join("\n"));
  }
  const { createViewer } = await import("./viewer.ts");
  await ctx.ui.custom<void>(
    (tui, theme, _keys, close) => createViewer({ calls, unfolded, theme, close, height: () => tui.terminal.rows }),
    { overlay: true, overlayOptions: { anchor: "top-left", width: "100%", maxHeight: "100%" } },
  );
}

/** The log holds the whole conversation, so only its owner may read it. */
function appendToLog(path: string, call: Call): void {
  mkdirSync(dirname(path), { recursive: true });
  appendFileSync(path, `${JSON.stringify(report(call))}\n`, { mode: 0o600 });
}

export default function (pi: ExtensionAPI): void {
  pi.registerFlag(LOG_FLAG, { type: "string", description: "append each model call to this file, as a line of JSON" });

  const latestCalls = recordCalls(pi, (call, ctx) => {
    showLines(ctx, latestCalls());
    const log = pi.getFlag(LOG_FLAG);
    if (call.endedAt && typeof log === "string") appendToLog(resolve(log), call);
  });

  const description = "Show the latest model calls in full";
  pi.registerCommand(NAME, { description, handler: (words, ctx) => expand(ctx, latestCalls(), words.split(/\s+/)) });
  pi.registerShortcut("alt+i", { description, handler: (ctx) => expand(ctx, latestCalls(), []) });
}
