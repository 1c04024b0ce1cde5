import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import type { Trace } from "./trace.ts";

export interface Preview {
  trace: Trace;
  /** An extension remembers the preview, and would take the first turn for a later one. */
  leftMark: boolean;
}

/** What the extensions would make of the prompt. Undefined in Pi, which cannot ask them, and during a run. */
export async function previewPrompt(ctx: ExtensionCommandContext): Promise<Preview | undefined> {
  if (!ctx.previewSystemPrompt || !ctx.isIdle()) return undefined;
  const trace = await ctx.previewSystemPrompt();
  const again = await ctx.previewSystemPrompt();
  const [first, second] = [trace, again].map(({ text, messages }) =>
    JSON.stringify([text, messages.map(({ content }) => content)]),
  );
  return { trace, leftMark: first !== second };
}
