import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { distDir } from "./places.ts";

export function writeLaunchers(): void {
  const command = '#!/usr/bin/env node\nrequire("./runtime.cjs").loadEntry("main").main(process.argv.slice(2));\n';
  writeFileSync(join(distDir, "pi.cjs"), command, { mode: 0o755 });
}
