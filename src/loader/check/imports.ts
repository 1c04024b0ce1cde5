import { existsSync } from "node:fs";
import { isBuiltin } from "node:module";
import { dirname, resolve } from "node:path";
import type { Manifest } from "../discover/manifest.ts";
import { isScript } from "../modules/compiled.ts";
import { diagnose } from "../modules/diagnose.ts";
import { scanImports } from "../modules/graph.ts";
import { isHostSpecifier } from "../modules/host-names.ts";
import { candidateFiles, isPathSpecifier } from "../modules/resolve.ts";
import { namesIn } from "./manifest.ts";
import { adopt, error, type Finding, type Subject, warning } from "./subject.ts";

const INSTALLED_FIELDS = ["dependencies", "optionalDependencies", "peerDependencies"];
const PACKAGE_NAME = /^(@[\w.~-]+\/)?[\w~-][\w.~-]*(?=\/|$)/;

export function suppliedPackages(manifest: Manifest | undefined): string[] {
  return INSTALLED_FIELDS.flatMap((field) => namesIn(manifest, field));
}

type Site = ReturnType<typeof scanImports>[number] & { path: string };

function* checkPath({ path, line, specifier, kind }: Site): Generator<Finding> {
  const plain = specifier.replace(/\?.*/, "");
  if ([resolve(dirname(path), plain), ...candidateFiles(plain, path)].some(existsSync)) return;
  const report = kind === "static" ? error : warning;
  yield report("compile", { path, line }, `Cannot find module '${specifier}'`, "correct the path");
}

function* checkPackageImport({ path, line, specifier, kind }: Site, manifest: Manifest): Generator<Finding> {
  const name = PACKAGE_NAME.exec(specifier)?.[0];
  if (!name || isBuiltin(specifier) || isHostSpecifier(specifier) || name === manifest.data.name) return;
  const isIn = (field: string): boolean => namesIn(manifest, field).includes(name);
  if (isIn("dependencies") || isIn("optionalDependencies")) return;
  if (isIn("peerDependencies")) {
    const message = `${name} is only a peer dependency, which Pi does not install`;
    if (kind === "static") yield warning("pi-compatibility", { path, line }, message, 'move it to "dependencies"');
    return;
  }
  const hint = isIn("devDependencies")
    ? 'move it from "devDependencies", which users do not get, to "dependencies"'
    : `run \`npm install ${name}\``;
  // An import that runs on demand may be optional by design.
  const report = kind === "static" ? error : warning;
  yield report("dependency", { path, line }, `${name} is imported but is not in "dependencies"`, hint);
}

/** What the extensions' own files import, at once or on demand, against what an install would supply. */
export function* checkImports({ contents: { manifest } }: Subject, ownFiles: string[]): Generator<Finding> {
  const sites: Site[] = [];
  for (const path of ownFiles.filter(isScript)) {
    try {
      sites.push(...scanImports(path).map((site) => ({ ...site, path })));
    } catch (fault) {
      yield adopt("compile", diagnose(fault, path), "correct that line");
    }
  }
  for (const site of sites) {
    if (isPathSpecifier(site.specifier)) yield* checkPath(site);
    else if (manifest) yield* checkPackageImport(site, manifest);
  }
}
