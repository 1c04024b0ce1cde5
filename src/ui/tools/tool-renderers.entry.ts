import { type Component, Text } from "@earendil-works/pi-tui";
import { plainLine } from "../../base/plain-text.ts";
import type { AgentToolResult } from "../../core/agent/types.ts";
import type { ToolRenderContext, ToolRenderers } from "../../core/extensions/types.ts";
import { Preview, type PreviewOptions } from "../components/preview.ts";
import { stack } from "../components/stack.ts";
import { textOf } from "../format.ts";
import { highlightCode, paintLines } from "../highlight/ansi.ts";
import { getLanguageFromPath } from "../highlight/languages.ts";
import { theme } from "../theme/active.ts";
import { argument, describeCall } from "./describe.ts";
import { renderDiff } from "./diff.ts";

/** A call that took less than this is not worth a line about its duration. */
const NOTABLE_MS = 2_000;

function paintAsFile(args: unknown): (text: string) => string[] {
  const language = getLanguageFromPath(argument(args, "path"));
  return (text) => (language ? highlightCode(text, language) : paintLines("toolOutput", text));
}

function renderCall(name: string, args: unknown, { expanded }: ToolRenderContext): Component {
  const { title, subject, qualifier } = describeCall(name, args);
  const label = theme.fg("toolTitle", theme.bold(plainLine(title)));
  const suffix = subject && qualifier && ` ${theme.fg("dim", plainLine(qualifier))}`;
  const paint = (text: string): string[] =>
    `${label} ${paintLines(subject ? "accent" : "muted", text).join("\n")}${suffix}`.split("\n");
  // A command is what the user may have to stop, so far more of it shows than of other arguments.
  const heading = new Preview(subject || qualifier, { expanded, rows: name === "bash" ? 40 : 3, paint });
  const content = name === "write" ? argument(args, "content") : "";
  return stack([
    (subject || qualifier).trim() ? heading : new Text(label, 0, 0),
    new Preview(content, { expanded, rows: 10, paint: paintAsFile(args) }),
  ]);
}

function outputOf(
  name: string,
  result: AgentToolResult,
  context: ToolRenderContext,
): [string, Omit<PreviewOptions, "expanded">] {
  const text = textOf(result.content);
  const diff = argument(result.details, "diff");
  if (name === "bash") return [text, { rows: 6, keep: "end" }];
  if (context.isError) return [text, { rows: 10, paint: (plain) => paintLines("error", plain) }];
  if (name === "edit" && diff) return [diff, { rows: 40, paint: (plain) => renderDiff(plain).split("\n") }];
  if (name === "read") return [text, { rows: 6, paint: paintAsFile(context.args) }];
  // The call already shows what was written.
  return [name === "write" ? "" : text, { rows: 10 }];
}

function renderResult(name: string, result: AgentToolResult, context: ToolRenderContext): Component {
  const [text, options] = outputOf(name, result, context);
  const { expanded, durationMs = 0 } = context;
  const duration = durationMs < NOTABLE_MS ? "" : theme.fg("dim", `took ${(durationMs / 1000).toFixed(1)}s`);
  return stack([new Preview(text, { ...options, expanded }), new Text(duration, 0, 0)]);
}

/** How a tool without renderers of its own is drawn. The built-in tools are known by name. */
export function standardRenderers(name: string): Required<Omit<ToolRenderers, "renderShell">> {
  return {
    renderCall: (args, _theme, context) => renderCall(name, args, context),
    renderResult: (result, options, _theme, context) => renderResult(name, result, { ...context, ...options }),
  };
}
