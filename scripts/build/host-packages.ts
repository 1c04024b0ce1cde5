/*
 * Writes the host modules as packages on disk. A package that starts a Node process of its own looks for Pi's
 * installation in order to hand it these modules, and finds stand-ins that lead to Pier's bundle.
 */
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import manifest from "../../package.json" with { type: "json" };
import { PI_COMPAT_VERSION } from "../../src/base/version.ts";
import { hostFileName } from "../../src/loader/modules/host-names.ts";
import { definitionsOf, INDEXES, wholeModules } from "./host-modules.ts";
import { distDir } from "./places.ts";

const packagesDir = join(distDir, "host", "node_modules");

function pathToDist(from: string, file: string): string {
  return relative(dirname(from), join(distDir, file)).replaceAll("\\", "/");
}

function standIn(path: string, name: string, source: string): string {
  const members = [...definitionsOf(source).keys()].filter((member) => member !== "default");
  return `import runtime from "${pathToDist(path, "runtime.cjs")}";
export const { ${members.join(", ")} } = runtime.loadEntry("host-access").hostModule("${name}");
`;
}

function packageManifest(path: string, name: string, subpaths: string[]): string {
  return JSON.stringify({
    name: dirname(hostFileName(name)),
    version: name === "typebox" ? manifest.devDependencies.typebox : PI_COMPAT_VERSION,
    description: "Pier's stand-in for this package",
    private: true,
    type: "module",
    exports: Object.fromEntries([[".", "./index.js"], ...subpaths.map((subpath) => [subpath, `${subpath}.js`])]),
    bin: name === "pi-coding-agent" ? { pi: pathToDist(path, "pi.cjs") } : undefined,
  });
}

export function writeHostPackages(): void {
  const modules = [...Object.entries(INDEXES), ...wholeModules()];
  for (const [name, source] of modules) {
    const path = join(packagesDir, hostFileName(name));
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, standIn(path, name, source));
    if (name.includes("/")) continue;
    const subpaths = modules.flatMap(([other]) => (other.startsWith(`${name}/`) ? `.${other.slice(name.length)}` : []));
    writeFileSync(join(dirname(path), "package.json"), packageManifest(path, name, subpaths));
  }
}
