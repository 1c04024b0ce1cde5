import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";

/** The prompt's sections before any extension's handler ran, each handler's change, and the result. */
export interface Trace {
  sections: { name: string; text: string; sources: string[] }[];
  changes: { extensionPath: string; after: string }[];
  text: string;
}

export interface LatestTurn {
  text: string;
  trace: Trace | undefined;
}

/** A top-level `<name>…</name>` block, or the text up to the next one. */
const SECTION = /^<([\w-]+)>\n[\s\S]*?^<\/\1>$|\S[\s\S]*?(?=\n\n<[\w-]+>\n|(?![\s\S]))/gm;

/** Pi keeps no trace, so one is worked out from its prompt's tags and the options that built it. */
function reconstruct(ctx: ExtensionCommandContext, text: string): Trace {
  const {
    customPrompt,
    sections = {},
    contextFiles = [],
    skills = [],
    appendSystemPrompt,
  } = ctx.getSystemPromptOptions();
  const sourcesOf = (name: string, section: string): string[] => {
    if (Object.hasOwn(sections, name)) return ["an extension"];
    if (customPrompt?.includes(section)) return ["SYSTEM.md or --system-prompt"];
    if (appendSystemPrompt && name === "addendum") return ["APPEND_SYSTEM.md or --append-system-prompt"];
    const paths = [...contextFiles.map(({ path }) => path), ...skills.map(({ filePath }) => filePath)];
    const named = paths.filter((path) => section.includes(path));
    return named.length ? named : ["built-in"];
  };
  return {
    sections: [...ctx.getSystemPrompt().matchAll(SECTION)].map(([section, name = "text"]) => ({
      name,
      text: section,
      sources: sourcesOf(name, section),
    })),
    changes: [{ extensionPath: "an extension", after: text }],
    text,
  };
}

export function traceOf(ctx: ExtensionCommandContext, latest?: LatestTurn): Trace {
  return latest?.trace ?? ctx.getSystemPromptTrace?.() ?? reconstruct(ctx, latest?.text ?? ctx.getSystemPrompt());
}
