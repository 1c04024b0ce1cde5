/* The names that give away what code can reach. */
import type { Capability } from "../../registry/find/types.ts";

function table(names: Partial<Record<Capability, string>>): Map<string, Capability> {
  return new Map(
    Object.entries(names).flatMap(([use, words]) => words.split(" ").map((word) => [word, use as Capability] as const)),
  );
}

/** By the first part of the specifier, without `node:`. */
export const MODULE_SIGNS = table({
  processes: "child_process cluster worker_threads execa cross-spawn node-pty shelljs zx open",
  network: "http https http2 net tls dgram dns undici axios got ky node-fetch ws",
  files: "fs fs-extra sqlite better-sqlite3 chokidar",
  generatedCode: "vm",
});

/** Globals, and what the host exports. */
export const NAME_SIGNS = table({
  processes: "createBashTool createBashToolDefinition createLocalBashOperations createCodingTools runProcess",
  network: "fetch WebSocket EventSource",
  files: "createReadTool createWriteTool createEditTool createReadOnlyTools",
  generatedCode: "eval Function",
});
