import { existsSync, readdirSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import type { Plugin } from "rolldown";
import { bundleChunks, bundleRuntime } from "./build/bundle.ts";
import { writeLaunchers } from "./build/launchers.ts";
import { writeNotices } from "./build/notices.ts";
import { distDir, sourceDir } from "./build/places.ts";
import { writeTypes } from "./build/types.ts";

const ENTRY_SUFFIX = ".entry.ts";

const entries: Record<string, string> = Object.fromEntries(
  readdirSync(sourceDir, { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(ENTRY_SUFFIX))
    .map((file) => [basename(file, ENTRY_SUFFIX), join(sourceDir, file)]),
);

const commandsDir = join(sourceDir, "cli", "commands");
for (const file of existsSync(commandsDir) ? readdirSync(commandsDir) : []) {
  entries[`command-${basename(file, ".ts")}`] = join(commandsDir, file);
}

const plugins = [];
for (const name of ["host-entries", "pi-ai", "pi-tui", "npm"]) {
  if (existsSync(join(import.meta.dirname, "build", `${name}.ts`))) {
    const exported = Object.entries<() => Plugin>(await import(`./build/${name}.ts`));
    plugins.push(...exported.filter(([key]) => key.endsWith("Plugin")).map(([, create]) => create()));
  }
}

rmSync(distDir, { recursive: true, force: true });
const types = process.argv.includes("--no-types") ? undefined : writeTypes();
const [chunks] = await Promise.all([bundleChunks(entries, plugins), bundleRuntime(), types]);
writeNotices(chunks);
writeLaunchers();
