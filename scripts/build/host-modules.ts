/* The modules that Pier supplies to extensions, by the names of `hostModuleName`. */
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseSync } from "rolldown/utils";
import { librariesDir, sourceDir } from "./places.ts";

const aiDir = join(librariesDir, "@earendil-works", "pi-ai");

/** Modules that are lists of re-exports. Each of their members loads by itself. */
export const INDEXES: Record<string, string> = {
  "pi-coding-agent": join(sourceDir, "sdk", "index.ts"),
  "pi-coding-agent/testing": join(sourceDir, "sdk", "testing", "index.ts"),
  "pi-agent-core": join(sourceDir, "sdk", "host", "agent-core.ts"),
  "pi-tui": join(librariesDir, "@earendil-works", "pi-tui", "dist", "index.js"),
  "pi-ai": join(sourceDir, "sdk", "host", "ai.ts"),
  "pi-ai/compat": join(sourceDir, "sdk", "host", "ai.ts"),
};

/** What compiled code imports for syntax that Node lacks. */
export const COMPILER_HELPERS: Record<string, string> = Object.fromEntries(
  ["decorate", "decorateParam", "usingCtx"].map((name) => [
    `@oxc-project/runtime/helpers/${name}`,
    join(librariesDir, "@oxc-project", "runtime", "src", "helpers", "esm", `${name}.js`),
  ]),
);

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

function locate(specifier: string, importer: string): string {
  return specifier.startsWith(".") ? join(dirname(importer), specifier) : fileURLToPath(import.meta.resolve(specifier));
}

/** For each value that `file` exports, the file that defines it and its name there. */
export function definitionsOf(file: string): Map<string, [file: string, name: string]> {
  const definitions = new Map<string, [string, string]>();
  const statements = parseSync(file, readFileSync(file, "utf8")).module.staticExports;
  for (const { isType, moduleRequest, exportName, importName } of statements.flatMap(({ entries }) => entries)) {
    if (isType) continue;
    const source = moduleRequest && locate(moduleRequest.value, file);
    const inner = source ? definitionsOf(source) : new Map<string, [string, string]>();
    if (exportName.name) definitions.set(exportName.name, inner.get(importName.name ?? "") ?? [file, exportName.name]);
    else for (const [name, definition] of inner) if (!definitions.has(name)) definitions.set(name, definition);
  }
  return definitions;
}

/** Modules that load as a whole. */
export function wholeModules(): [name: string, file: string][] {
  const modules = [...exportedFiles("pi-ai", aiDir), ...exportedFiles("typebox", join(librariesDir, "typebox"))];
  return modules.filter(([name]) => !INDEXES[name]);
}
