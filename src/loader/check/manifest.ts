import { join } from "node:path";
import validVersion from "semver/functions/valid.js";
import { closestWord } from "../../base/closest-word.ts";
import { isJsonObject, isStringList, type JsonPath } from "../../base/jsonc.ts";
import { RESOURCE_KINDS } from "../../base/settings/types.ts";
import { isHostPackage } from "../../registry/host-packages.ts";
import { isPackageName } from "../../registry/source.ts";
import { isEmpty } from "../discover/contents.ts";
import { findAt, startSearch } from "../discover/find.ts";
import { posixRelative } from "../discover/folder.ts";
import { declaredLists, type Manifest, placeIn } from "../discover/manifest.ts";
import { error, type Finding, type Subject, warning } from "./subject.ts";

const PI_KEYS = [...RESOURCE_KINDS, "image", "video", "changelogPath"];

export function isStrictJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

export function namesIn(manifest: Manifest | undefined, field: string): string[] {
  const value = manifest?.data[field];
  return isJsonObject(value) ? Object.keys(value) : [];
}

function* checkIdentity(manifest: Manifest): Generator<Finding> {
  const { name, version, keywords, files } = manifest.data;
  const at = (...keys: JsonPath) => placeIn(manifest, keys);
  if (!isStrictJson(manifest.text)) {
    yield error("manifest", at(), "npm cannot read a package.json with comments or trailing commas", "remove them");
  }
  // A private package is never published, so it needs no name and need not be found.
  if (manifest.data.private === true) return;
  if (typeof name !== "string" || !isPackageName(name) || name !== name.toLowerCase()) {
    yield error(
      "manifest",
      at("name"),
      '"name" is not a valid npm package name',
      'write one such as "pi-notes" or "@you/pi-notes"',
    );
  }
  if (typeof version !== "string" || !validVersion(version)) {
    yield error("manifest", at("version"), '"version" is not a semantic version', 'write "version": "0.1.0"');
  }
  if (files !== undefined && !isStringList(files)) {
    yield error(
      "manifest",
      at("files"),
      '"files" must be a list of strings',
      'write "files": ["extensions", "skills"]',
    );
  }
  if (!isStringList(keywords) || !keywords.includes("pi-package")) {
    yield warning(
      "manifest",
      at("keywords"),
      "`pi search` will not find this package",
      'add "pi-package" to "keywords"',
    );
  }
}

function* checkDependencies(manifest: Manifest): Generator<Finding> {
  const { dependencies } = manifest.data;
  for (const [name, range] of Object.entries(isJsonObject(dependencies) ? dependencies : {})) {
    const place = placeIn(manifest, ["dependencies", name]);
    if (isHostPackage(name)) {
      const message = `the host supplies ${name}, and Pi would install a second copy of it`;
      yield warning("dependency", place, message, 'move it to "peerDependencies" with the range "*"');
    } else if (manifest.data.private !== true && /^(workspace:|link:|catalog:|file:(\.\.|\/))/.test(String(range))) {
      yield error(
        "dependency",
        place,
        `${name} is "${range}", which means nothing on another machine`,
        "name a published version",
      );
    }
  }
}

/** Layouts that Pier finds by itself and Pi finds only through the `pi` key. */
function* checkLayout({ root, contents }: Subject, manifest: Manifest): Generator<Finding> {
  if (declaredLists(manifest, []) || contents.plugin) return;
  for (const kind of RESOURCE_KINDS) {
    for (const { path } of contents.files[kind]) {
      const name = posixRelative(root, path);
      if (name.startsWith(`${kind}/`) && !/\.m[jt]s$/.test(name)) continue;
      const hint = `add "pi": { "${kind}": ["./${name}"] }`;
      const place = placeIn(manifest, ["pi"]);
      // A root index makes an extension of a local folder only, in Pier as in Pi.
      if (kind === "extensions" && !name.includes("/"))
        yield error("manifest", place, `once published, ${name} will not be found`, hint);
      else yield warning("pi-compatibility", place, `Pi would not find ${name}`, hint);
    }
  }
}

/** Once a manifest lists anything, the conventional folders no longer load by themselves. */
function* checkUnlisted({ root, packed }: Subject, manifest: Manifest): Generator<Finding> {
  const lists = declaredLists(manifest, []);
  for (const kind of RESOURCE_KINDS.filter((name) => lists && !lists[name])) {
    const found = findAt(startSearch(kind), kind, root) ?? [];
    if (!found.some(({ path }) => packed?.has(posixRelative(root, path)))) continue;
    const hint = `add "${kind}": ["./${kind}"], or an empty list if that is meant`;
    yield warning("manifest", placeIn(manifest, ["pi"]), `${kind}/ does not load, because "pi" leaves it out`, hint);
  }
}

export function* checkManifest(subject: Subject): Generator<Finding> {
  const { root, contents } = subject;
  const { manifest, plugin } = contents;
  if (plugin?.notLoaded.length) {
    const message = `Pier does not load this plugin's ${plugin.notLoaded.join(", ")}`;
    yield warning("manifest", { path: root }, message, "make sure that its skills and commands work without them");
  }
  if (!manifest) return;
  yield* checkIdentity(manifest);
  yield* checkDependencies(manifest);
  if (!isEmpty(contents.files)) yield* checkLayout(subject, manifest);
  yield* checkUnlisted(subject, manifest);
  for (const key of namesIn(manifest, "pi").filter((name) => !PI_KEYS.includes(name))) {
    const meant = closestWord(key, PI_KEYS);
    if (meant)
      yield warning(
        "manifest",
        placeIn(manifest, ["pi", key]),
        `"pi.${key}" has no effect`,
        `did you mean "${meant}"?`,
      );
  }
  if (plugin?.format === "claude" && contents.files.prompts.length > 0) {
    const hint = 'list them under "pi.prompts" too if their placeholders suit both';
    yield warning(
      "pi-compatibility",
      { path: join(root, "package.json") },
      "Pi does not load a Claude Code plugin's commands",
      hint,
    );
  }
}
