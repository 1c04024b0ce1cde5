import { lstatSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { PierError } from "../../base/errors.ts";
import { readText, statIfPresent } from "../../base/files.ts";
import { getPackageDir } from "../../base/paths.ts";

export const SCAFFOLD_KINDS = ["extension", "skill", "prompt", "theme", "package"] as const;
export type ScaffoldKind = (typeof SCAFFOLD_KINDS)[number];

/** Texts by relative path. */
export type Scaffold = Map<string, string>;

/** What npm, the Agent Skills specification and the providers' tool names all accept. */
const PACKAGE_NAME = /^(?:@[a-z0-9][\w.-]*\/)?([a-z][a-z0-9]*(?:-[a-z0-9]+)*)$/;
const MAX_NAME_LENGTH = 56;

/** The name without its npm scope, which names the folder and the resources. */
export function resourceName(packageName: string): string {
  const name = PACKAGE_NAME.exec(packageName)?.[1];
  if (name && name.length <= MAX_NAME_LENGTH) return name;
  throw new PierError("INVALID_NAME", `${JSON.stringify(packageName)} cannot be the name of a package`, {
    detail: `A name is up to ${MAX_NAME_LENGTH} lower-case letters, digits and single hyphens, and starts with a letter.`,
    hint: "choose one like my-tool or @me/my-tool",
  });
}

function readTemplate(kind: ScaffoldKind, packageName: string, name: string): [string, string][] {
  const dir = join(getPackageDir(), "templates", kind);
  const fill = (text: string): string =>
    text
      .replaceAll("__package__", packageName)
      .replaceAll("__name__", name)
      .replaceAll("__tool__", name.replaceAll("-", "_"));
  return (
    readdirSync(dir, { recursive: true, encoding: "utf8" })
      .filter((file) => statIfPresent(join(dir, file))?.isFile())
      .sort()
      // npm leaves a .gitignore out of Pier's own tarball.
      .map((file) => [fill(file).replace(/^_gitignore$/, ".gitignore"), fill(readText(join(dir, file)))])
  );
}

/** A `package` is one of each kind, under its own manifest and README. */
export function planScaffold(kind: ScaffoldKind, packageName: string): Scaffold {
  const name = resourceName(packageName);
  if (name === "system" && (kind === "theme" || kind === "package")) {
    throw new PierError("INVALID_NAME", 'a theme cannot be called "system"', { hint: "choose another name" });
  }
  if (kind !== "package") return new Map(readTemplate(kind, packageName, name));
  // The extension's command already has the plain name.
  const nameFor = (part: ScaffoldKind): string => (part === "prompt" ? `${name}-review` : name);
  return new Map(SCAFFOLD_KINDS.flatMap((part) => readTemplate(part, packageName, nameFor(part))));
}

/** In a project's `.pi/` nothing is published, and the folder's tsconfig.json serves every extension in it. */
export function forProject(scaffold: Scaffold, configDir: string): Scaffold {
  const unwanted = ["package.json", "README.md", ".gitignore"];
  if (statIfPresent(join(configDir, "tsconfig.json"))) unwanted.push("tsconfig.json");
  return new Map([...scaffold].filter(([file]) => !unwanted.includes(file)));
}

/** Writes every file, or none if any of them is there already. */
export function writeScaffold(scaffold: Scaffold, dir: string): void {
  const taken = [...scaffold.keys()].find((file) => lstatSync(join(dir, file), { throwIfNoEntry: false }));
  if (taken) {
    throw new PierError("ALREADY_EXISTS", `${join(dir, taken)} already exists`, {
      detail: "Nothing was written.",
      hint: "choose another name",
    });
  }
  for (const [file, text] of scaffold) {
    mkdirSync(dirname(join(dir, file)), { recursive: true });
    writeFileSync(join(dir, file), text, { flag: "wx" });
  }
}
