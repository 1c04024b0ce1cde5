/* Makes chunks of the modules that Pier supplies to extensions, and the table by which the loader finds them. */
import { relative } from "node:path";
import type { Plugin } from "rolldown";
import type { HostTable } from "../../src/loader/modules/host.ts";
import { COMPILER_HELPERS, definitionsOf, INDEXES, wholeModules } from "./host-modules.ts";
import { writeHostPackages } from "./host-packages.ts";
import { rootDir } from "./places.ts";

const TABLE_ID = "\0host-table";

function chunkName(file: string): string {
  const name = relative(rootDir, file).replace(/^.*node_modules.(?:@[\w-]+.)?|\b(?:src|dist|build)\W|\.\w+$/g, "");
  return `host-${name.replace(/\W+/g, "-")}`;
}

export function hostEntriesPlugin(): Plugin {
  const table: HostTable = {};
  const chunks = new Map<string, string>();

  function chunkOf(file: string): string {
    chunks.set(file, chunkName(file));
    return chunkName(file);
  }

  for (const [name, file] of wholeModules()) table[name] = chunkOf(file);
  for (const [name, index] of Object.entries({ ...INDEXES, ...COMPILER_HELPERS })) {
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
    writeBundle: writeHostPackages,
    resolveId: { filter: { id: /^\0host-table$/ }, handler: (id) => id },
    load: {
      filter: { id: /^\0host-table$/ },
      handler: () => `export const table = JSON.parse(${JSON.stringify(JSON.stringify(table))});`,
    },
  };
}
