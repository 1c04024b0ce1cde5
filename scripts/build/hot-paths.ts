/*
 * Left alone, the bundler makes a chunk for every combination of entry points that shares some code, and a start
 * loads well over a hundred. Here the modules that the common starts need are grouped only by which of those starts
 * need them. Each start then loads a few chunks, and still no module that it has no use for.
 */
import type { OutputChunk, RolldownOutput } from "rolldown";

const AGENT = ["src/cli/main.entry.ts", "src/cli/agent/run.ts"];
const PI_AI = "@earendil-works/pi-ai/dist";

/** For each common start or step, the files that it reaches by `import()` or `loadEntry`. */
const HOT_PATHS: Record<string, string[]> = {
  list: ["src/cli/main.entry.ts", "src/cli/commands/list.ts"],
  install: ["src/cli/main.entry.ts", "src/cli/commands/install.ts"],
  editor: [...AGENT, "src/cli/terminal/run.ts"],
  terminal: [...AGENT, "src/cli/terminal/run.ts", "src/cli/terminal/start.ts", "src/cli/agent/launch.ts"],
  print: [...AGENT, "src/cli/agent/print.ts"],
  rpc: [...AGENT, "src/cli/rpc/run.ts"],
  export: [...AGENT, "src/cli/agent/export.ts"],
  packages: ["src/loader/discover/package-set.ts", "src/loader/extension-set.ts"],
  // What extensions subclass or read as they load, in any mode.
  widgets: ["tui", "keys", "components/box", "components/text"].map((name) => `@earendil-works/pi-tui/dist/${name}.js`),
  openai: [`${PI_AI}/api/openai-completions.js`],
  anthropic: [`${PI_AI}/api/anthropic-messages.js`],
};

function modulesLoadedBy(files: string[], chunks: Map<string, OutputChunk>): string[] {
  const loaded = new Set(
    files.map((file) => {
      const holdsFile = ({ moduleIds }: OutputChunk): boolean =>
        moduleIds.some((id) => id.replaceAll("\\", "/").endsWith(file));
      const chunk = [...chunks.values()].find(holdsFile);
      if (!chunk) throw new Error(`hot-paths.ts names ${file}, which is not in the bundle`);
      return chunk;
    }),
  );
  for (const { imports } of loaded)
    for (const chunk of imports.flatMap((name) => chunks.get(name) ?? [])) loaded.add(chunk);
  return [...loaded].flatMap(({ moduleIds }) => moduleIds);
}

/** The name of each hot module's chunk. It takes a trial build, since only that knows what tree shaking leaves. */
export function groupHotModules({ output }: RolldownOutput): Map<string, string> {
  const chunks = new Map(output.flatMap((file) => (file.type === "chunk" ? [[file.fileName, file] as const] : [])));
  const groups = new Map<string, string>();
  for (const [path, files] of Object.entries(HOT_PATHS)) {
    for (const id of modulesLoadedBy(files, chunks)) groups.set(id, `${groups.get(id) ?? "for"}-${path}`);
  }
  return groups;
}
