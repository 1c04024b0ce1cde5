import { stripTerminalSequences } from "@earendil-works/pi-tui";
import { vi } from "vitest";
import * as grammars from "../../src/ui/highlight/grammars.entry.ts";

// Outside the bundle, nothing else supplies the lazily loaded chunk.
vi.stubGlobal("__bundle", { loadEntry: () => grammars });

export const tui: any = { requestRender() {}, terminal: { rows: 40, columns: 80 } };

/** What a component shows, without colours and padding. */
export function shown(component, width = 80) {
  return component
    .render(width)
    .map((line) => stripTerminalSequences(line).trimEnd())
    .join("\n");
}

export function press(component, ...keys: string[]) {
  for (const key of keys) component.handleInput(key);
}

export function reply(content, extra = {}): any {
  const usage = { input: 1200, output: 300, cacheRead: 0, cacheWrite: 0, totalTokens: 1500, cost: { total: 0.01 } };
  const parts = typeof content === "string" ? [{ type: "text", text: content }] : content;
  return {
    role: "assistant",
    content: parts,
    stopReason: "stop",
    api: "x",
    provider: "p",
    model: "m",
    usage,
    timestamp: 0,
    ...extra,
  };
}

export const prompt = (content): any => ({ role: "user", content, timestamp: 0 });
export const text = (value: string): any => ({ content: [{ type: "text", text: value }] });
