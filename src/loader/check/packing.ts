import { dirname, join } from "node:path";
import { positionAt } from "../../base/diagnostics.ts";
import { readText } from "../../base/files.ts";
import { isInside } from "../../base/paths.ts";
import { RESOURCE_KINDS } from "../../base/settings/types.ts";
import { entryAt, isHidden, posixRelative, walk } from "../discover/folder.ts";
import { placeIn } from "../discover/manifest.ts";
import { type FoundFile, isSkillFile } from "../discover/resource.ts";
import { isScript } from "../modules/compiled.ts";
import { readResourceText } from "../parse/resource-file.ts";
import { error, type Finding, type Subject, warning } from "./subject.ts";

const ASSET = /new URL\(\s*["'`](\.\.?\/[^"'`$\n]+)["'`],\s*import\.meta\.url/g;

/** Why users would not get a file that is here, and the fix. Undefined if they would. */
function whyNotPacked(
  { root, packed, contents }: Subject,
  { path, realPath }: FoundFile,
): [reason: string, hint: string] | undefined {
  const name = posixRelative(root, path);
  if (!packed || packed.has(name)) return undefined;
  if (!isInside(root, path)) return ["is outside the package", "move it into the package"];
  const dependency = /^node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(name)?.[1];
  if (dependency) {
    const { bundleDependencies, bundledDependencies } = contents.manifest?.data ?? {};
    const bundled = bundleDependencies ?? bundledDependencies;
    if (bundled === true || (Array.isArray(bundled) && bundled.includes(dependency))) return undefined;
    return ["belongs to a dependency that is not bundled", `add "${dependency}" to "bundleDependencies"`];
  }
  if (path !== realPath) return ["is reached through a link, which npm leaves out", "put the file itself there"];
  const hint = contents.manifest?.data.files
    ? `add "${name.split("/")[0]}" to "files" in package.json`
    : 'take it out of .npmignore or .gitignore, or list what to publish under "files" in package.json';
  return ["would be left out of the published package", hint];
}

/** The files beside a skill that its text names. */
function* checkSkillFiles(subject: Subject, skill: string): Generator<Finding> {
  const folder = entryAt(dirname(skill));
  const leftOut = [...(folder ? walk(folder, (entry) => !isHidden(entry)) : [])].filter(
    (file) => !file.isFolder && whyNotPacked(subject, file),
  );
  const text = leftOut.length > 0 ? readResourceText(skill) : "";
  for (const file of leftOut) {
    const name = posixRelative(dirname(skill), file.path);
    const offset = text.indexOf(name);
    const [reason, hint = ""] = whyNotPacked(subject, file) ?? [];
    if (offset >= 0)
      yield error(
        "not-packed",
        { path: skill, line: positionAt(text, offset).line },
        `the skill refers to ${name}, which ${reason}`,
        hint,
      );
  }
}

export function* checkPacking(subject: Subject): Generator<Finding> {
  const { root, contents, packed } = subject;
  const { manifest, files } = contents;
  if (!packed) return;
  const place = manifest ? placeIn(manifest, ["files"]) : { path: join(root, "SKILL.md") };
  for (const kind of RESOURCE_KINDS) {
    for (const file of files[kind]) {
      const [reason, hint] = whyNotPacked(subject, file) ?? [];
      if (hint)
        yield error("not-packed", place, `the ${kind.slice(0, -1)} ${posixRelative(root, file.path)} ${reason}`, hint);
      else if (isSkillFile(file.path)) yield* checkSkillFiles(subject, file.path);
    }
  }
}

/** The files that the extensions import, and those that they find from `import.meta.url`. */
export function* checkCodePacking(subject: Subject, ownFiles: string[]): Generator<Finding> {
  const { root, contents } = subject;
  const entries = new Set(contents.files.extensions.map(({ realPath }) => realPath));
  for (const path of ownFiles) {
    const [reason, hint] = (!entries.has(path) && whyNotPacked(subject, { path, realPath: path })) || [];
    const place = contents.manifest ? placeIn(contents.manifest, ["files"]) : { path };
    if (hint)
      yield error("not-packed", place, `an extension imports ${posixRelative(root, path)}, which ${reason}`, hint);
    const text = isScript(path) ? readText(path) : "";
    for (const { 1: name = "", index } of text.matchAll(ASSET)) {
      const asset = entryAt(join(dirname(path), name));
      const [why, fix] = (asset && !asset.isFolder && whyNotPacked(subject, asset)) || [];
      // The code may know how to do without it, so this only warns.
      if (fix) yield warning("not-packed", { path, line: positionAt(text, index).line }, `${name} ${why}`, fix);
    }
  }
}
