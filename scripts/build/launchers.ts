/* The few files that Node runs or imports by name. Each hands over to the chunk runtime. */
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import type { HostTable } from "../../src/loader/modules/host.ts";
import { distDir } from "./places.ts";

const PROGRAMS = { "pi.cjs": "main", "run-test.cjs": "run-test" };
const MODULES = { "index.js": "pi-coding-agent", "testing.js": "pi-coding-agent/testing" };

function programSource(entry: string): string {
  return `#!/usr/bin/env node\nrequire("./runtime.cjs").loadEntry("${entry}").main(process.argv.slice(2));\n`;
}

function moduleSource(members: HostTable[string] | undefined): string {
  const lines = Object.entries(members ?? {}).map(
    ([name, [chunk, member]]) => `export const ${name} = runtime.loadEntry("${chunk}").${member};`,
  );
  return `import runtime from "./runtime.cjs";\n${lines.join("\n")}\n`;
}

export function writeLaunchers(): void {
  const { table }: { table: HostTable } = createRequire(import.meta.url)(join(distDir, "chunks", "host-table.cjs"));
  for (const [file, entry] of Object.entries(PROGRAMS))
    writeFileSync(join(distDir, file), programSource(entry), { mode: 0o755 });
  for (const [file, name] of Object.entries(MODULES)) writeFileSync(join(distDir, file), moduleSource(table[name]));
}
