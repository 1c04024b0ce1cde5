import { readdirSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { bundleChunks, bundleRuntime } from "./build/bundle.ts";
import { hostEntriesPlugin } from "./build/host-entries.ts";
import { writeLaunchers } from "./build/launchers.ts";
import { writeNotices } from "./build/notices.ts";
import { piAiRewritesPlugin, providerEntriesPlugin } from "./build/pi-ai.ts";
import { piTuiPlugin } from "./build/pi-tui.ts";
import { distDir, sourceDir } from "./build/places.ts";
import { writeTypes } from "./build/types.ts";

const ENTRY_SUFFIX = ".entry.ts";

const entries: Record<string, string> = Object.fromEntries(
  readdirSync(sourceDir, { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(ENTRY_SUFFIX))
    .map((file) => [basename(file, ENTRY_SUFFIX), join(sourceDir, file)]),
);

rmSync(distDir, { recursive: true, force: true });
const [chunks] = await Promise.all([
  bundleChunks(entries, [hostEntriesPlugin(), piAiRewritesPlugin(), providerEntriesPlugin(), piTuiPlugin()]),
  bundleRuntime(),
  process.argv.includes("--no-types") ? undefined : writeTypes(),
]);
writeNotices(chunks);
writeLaunchers();
