import { join } from "node:path";
import { build, type InputOptions, type OutputOptions, type RolldownOutput, type RolldownPluginOption } from "rolldown";
import manifest from "../../package.json" with { type: "json" };
import { groupHotModules } from "./hot-paths.ts";
import { distDir, rootDir, sourceDir } from "./places.ts";
import { hashOfSources } from "./source-hash.ts";

const common: InputOptions = {
  cwd: rootDir,
  platform: "node",
  transform: { target: "node20.19", define: { __sourceHash: JSON.stringify(hashOfSources()) } },
  // Several libraries point `main` at a UMD file whose `require` calls cannot be followed.
  resolve: { mainFields: ["module", "main"] },
  external: Object.keys(manifest.dependencies),
  checks: { pluginTimings: false, ineffectiveDynamicImport: false, eval: false },
  onLog(level, log, report) {
    report(log.code === "UNRESOLVED_IMPORT" && !log.id?.includes("node_modules") ? "error" : level, log);
  },
};

/** CommonJS, because only a classic script can be restored from V8's code cache and loaded synchronously. */
const chunkOutput: OutputOptions = {
  dir: join(distDir, "chunks"),
  format: "cjs",
  exports: "named",
  strict: true,
  entryFileNames: "[name].cjs",
  chunkFileNames: "[name]-[hash].cjs",
  dynamicImportInCjs: false,
  comments: false,
};

export async function bundleChunks(
  input: Record<string, string>,
  plugins: RolldownPluginOption,
): Promise<RolldownOutput> {
  const options: InputOptions = { ...common, input, plugins, preserveEntrySignatures: "allow-extension" };
  const groups = groupHotModules(await build({ ...options, logLevel: "silent", output: chunkOutput, write: false }));
  const codeSplitting = { includeDependenciesRecursively: false, groups: [{ name: (id: string) => groups.get(id) }] };
  return build({ ...options, output: { ...chunkOutput, codeSplitting } });
}

export function bundleRuntime(): Promise<RolldownOutput> {
  return build({
    ...common,
    input: join(sourceDir, "base", "chunk-runtime.ts"),
    output: { file: join(distDir, "runtime.cjs"), format: "cjs", strict: true, comments: false },
  });
}
