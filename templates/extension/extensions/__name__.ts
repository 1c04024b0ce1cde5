import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";

function countWords(text: string): number {
  return text.split(/\s+/).filter(Boolean).length;
}

export default function (pi: ExtensionAPI): void {
  // The model decides when to call a tool, from its description.
  pi.registerTool({
    name: "__tool___count",
    label: "Count words",
    description: "Count the words in a text exactly.",
    parameters: Type.Object({ text: Type.String({ description: "The text to count" }) }),
    async execute(_callId, { text }) {
      const words = countWords(text);
      return { content: [{ type: "text", text: `${words} words` }], details: { words } };
    },
  });

  // The user runs a command by typing its name after a slash.
  pi.registerCommand("__name__", {
    description: "Count the words in a text",
    async handler(args, ctx) {
      const text = args || (await ctx.ui.input("Text to count"));
      if (text) ctx.ui.notify(`${countWords(text)} words`);
    },
  });
}
