import { isBuiltin } from "node:module";
import type { Manifest } from "../discover/manifest.ts";
import { isScript } from "../modules/compiled.ts";
import { scanImports } from "../modules/graph.ts";
import { isHostSpecifier } from "../modules/host-names.ts";
import { namesIn } from "./manifest.ts";
import { error, type Finding, type Subject, warning } from "./subject.ts";

const INSTALLED_FIELDS = ["dependencies", "optionalDependencies", "peerDependencies"];
const PACKAGE_NAME = /^(@[\w.~-]+\/)?[\w~-][\w.~-]*(?=\/|$)/;

export function suppliedPackages(manifest: Manifest | undefined): string[] {
  return INSTALLED_FIELDS.flatMap((field) => namesIn(manifest, field));
}

function importsOf(path: string): ReturnType<typeof scanImports> {
  try {
    return isScript(path) ? scanImports(path) : [];
  } catch {
    // That it does not compile is a finding of its own.
    return [];
  }
}

/** The packages that the extensions' own files import, against those that an install would supply. */
export function* checkImports({ contents: { manifest } }: Subject, ownFiles: string[]): Generator<Finding> {
  const supplied = [manifest?.data.name, ...suppliedPackages(manifest)];
  let needsPier = false;
  for (const path of ownFiles) {
    for (const { specifier, kind, line } of importsOf(path)) {
      const name = PACKAGE_NAME.exec(specifier)?.[0];
      if (name === "pier-agent" && kind === "static" && !needsPier) {
        needsPier = true;
        const hint = "to support Pi too, import only from @earendil-works/pi-coding-agent";
        yield warning(
          "pi-compatibility",
          { path, line },
          "only Pier supplies pier-agent, so this would not load in Pi",
          hint,
        );
      }
      if (!manifest || !name || isBuiltin(specifier) || isHostSpecifier(specifier) || supplied.includes(name)) continue;
      const hint = namesIn(manifest, "devDependencies").includes(name)
        ? 'move it from "devDependencies", which users do not get, to "dependencies"'
        : `run \`npm install ${name}\``;
      // An import that runs on demand may be optional by design.
      yield (kind === "static" ? error : warning)(
        "dependency",
        { path, line },
        `${name} is imported but is not in "dependencies"`,
        hint,
      );
    }
  }
}
