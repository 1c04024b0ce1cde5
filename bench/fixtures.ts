import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

export const REAL_PACKAGES = [
  "npm:pi-markdown-preview@0.16.0",
  "npm:pi-mcp-adapter@2.36.0",
  "npm:pi-mermaid@0.3.0",
  "npm:pi-subagents@0.88.1",
  "npm:pi-web-access@0.48.0",
  "npm:@juicesharp/rpiv-todo@2.11.0",
  "npm:@dietrichgebert/ponytail@4.10.0",
];

/** Tools of those packages, by which a run shows that it loaded them. */
export const REAL_TOOLS = ["preview_export", "mcp", "todo"];

export const range = (length: number): number[] => Array.from({ length }, (_, index) => index);

export function extensionWithTool(name: string): string {
  return `import { Type } from "typebox";
export default function (pi: any): void {
  pi.registerTool({
    name: "${name}",
    label: "${name}",
    description: "Repeats its input",
    parameters: Type.Object({ text: Type.String() }),
    execute: async (_id: string, { text }: { text: string }) => ({ content: [{ type: "text", text }], details: {} }),
  });
}
`;
}

export interface SessionShape {
  cwd: string;
  messages: number;
  /** The length of each reply. */
  characters: number;
  /** Ends with a compaction, as any conversation of a real model does once it is long. */
  compacted?: boolean;
}

export function writeSession(path: string, id: string, { cwd, messages, characters, compacted }: SessionShape): void {
  const timestamp = "2026-01-01T00:00:00.000Z";
  const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: 0 };
  const usage = { input: 10, output: 5, cacheRead: 0, cacheWrite: 0, totalTokens: 15, cost };
  const reply = { api: "openai-completions", provider: "scripted", model: "scripted", usage, stopReason: "stop" };
  const entryId = (index: number): string => index.toString(16).padStart(8, "0");
  const place = (index: number): object => ({
    id: entryId(index),
    parentId: index ? entryId(index - 1) : null,
    timestamp,
  });
  const prose = "Some **Markdown** with `code` in it, as replies have.\n\n"
    .repeat(characters / 50)
    .slice(0, characters);
  const entries: object[] = range(messages).map((index) => ({
    type: "message",
    ...place(index),
    message:
      index % 2 === 0
        ? { role: "user", content: [{ type: "text", text: `Question ${index} of ${id}` }], timestamp: 0 }
        : { role: "assistant", content: [{ type: "text", text: `${prose} Reply ${index}.` }], ...reply, timestamp: 0 },
  }));
  const summary = { summary: "A long talk.", firstKeptEntryId: entryId(messages - 10), tokensBefore: 100_000 };
  if (compacted) entries.push({ type: "compaction", ...place(messages), ...summary });
  const records = [{ type: "session", version: 3, id, timestamp, cwd }, ...entries];
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `${records.map((record) => JSON.stringify(record)).join("\n")}\n`);
}
