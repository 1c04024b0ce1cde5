/* Makes chunks of the modules that Pier supplies to extensions, and the table by which the loader finds them. */
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import type { Plugin } from "rolldown";
import { parseSync } from "rolldown/utils";
import type { HostTable } from "../../src/loader/modules/host.ts";
import { rootDir, sourceDir } from "./places.ts";

const TABLE_ID = "\0host-table";
const librariesDir = join(rootDir, "node_modules");
const aiDir = join(librariesDir, "@earendil-works", "pi-ai");

/** Modules that are lists of re-exports. Each of their members loads by itself. */
const INDEXES: Record<string, string> = {
  "pi-coding-agent": join(sourceDir, "sdk", "index.ts"),
  "pi-agent-core": join(sourceDir, "sdk", "host", "agent-core.ts"),
  "pi-tui": join(librariesDir, "@earendil-works", "pi-tui", "dist", "index.js"),
  // Pi hands out the wider `compat` under the plain name too.
  "pi-ai": join(aiDir, "dist", "compat.js"),
  "pi-ai/compat": join(aiDir, "dist", "compat.js"),
};

const COMPILER_HELPERS = ["decorate", "decorateParam", "usingCtx"];

/** Every subpath in a package's `exports`, with patterns expanded. */
function exportedFiles(name: string, packageDir: string): [string, string][] {
  const manifest = JSON.parse(readFileSync(join(packageDir, "package.json"), "utf8"));
  return Object.entries<{ import: string }>(manifest.exports).flatMap(([subpath, target]): [string, string][] => {
    const [specifier, file] = [name + subpath.slice(1), join(packageDir, target.import)];
    if (!file.endsWith("*.js")) return [[specifier, file]];
    return readdirSync(dirname(file), { recursive: true, encoding: "utf8" })
      .filter((match) => match.endsWith(".js"))
      .map((match) => [specifier.replace("*", match.slice(0, -3).replaceAll("\\", "/")), join(dirname(file), match)]);
  });
}

/** For each value that `file` exports, the file that defines it and its name there. */
function definitionsOf(file: string): Map<string, [file: string, name: string]> {
  const definitions = new Map<string, [string, string]>();
  const statements = parseSync(file, readFileSync(file, "utf8")).module.staticExports;
  for (const { isType, moduleRequest, exportName, importName } of statements.flatMap(({ entries }) => entries)) {
    if (isType) continue;
    const source = moduleRequest?.value.startsWith(".") ? join(dirname(file), moduleRequest.value) : undefined;
    const inner = source ? definitionsOf(source) : new Map<string, [string, string]>();
    if (exportName.name) definitions.set(exportName.name, inner.get(importName.name ?? "") ?? [file, exportName.name]);
    else for (const [name, definition] of inner) if (!definitions.has(name)) definitions.set(name, definition);
  }
  return definitions;
}

function chunkName(file: string): string {
  const name = relative(rootDir, file).replace(/^node_modules.(?:@[\w-]+.)?|\b(?:src|dist|build)\W|\.\w+$/g, "");
  return `host-${name.replace(/\W+/g, "-")}`;
}

export function hostEntriesPlugin(): Plugin {
  const table: HostTable = {};
  const chunks = new Map<string, string>();

  function chunkOf(file: string): string {
    chunks.set(file, chunkName(file));
    return chunkName(file);
  }

  const wholeModules: [string, string][] = [
    ...exportedFiles("pi-ai", aiDir),
    ...exportedFiles("typebox", join(librariesDir, "typebox")),
    ...COMPILER_HELPERS.map((helper): [string, string] => [
      `@oxc-project/runtime/helpers/${helper}`,
      join(librariesDir, "@oxc-project", "runtime", "src", "helpers", "esm", `${helper}.js`),
    ]),
  ];
  for (const [name, file] of wholeModules) if (!INDEXES[name]) table[name] = chunkOf(file);
  for (const [name, index] of Object.entries(INDEXES)) {
    const members = [...definitionsOf(index)].map(([exported, [file, member]]) => [exported, [chunkOf(file), member]]);
    table[name] = Object.fromEntries(members);
  }

  return {
    name: "host-entries",
    buildStart() {
      for (const [id, name] of [...chunks, [TABLE_ID, "host-table"] as const]) {
        this.emitFile({ type: "chunk", id, fileName: `${name}.cjs`, preserveSignature: "allow-extension" });
      }
    },
    resolveId: { filter: { id: /^\0host-table$/ }, handler: (id) => id },
    load: {
      filter: { id: /^\0host-table$/ },
      handler: () => `export const table = JSON.parse(${JSON.stringify(JSON.stringify(table))});`,
    },
  };
}
