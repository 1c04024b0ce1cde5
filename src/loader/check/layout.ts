/* Files that are in the package and will not load, in Pier or in Pi, because of where they are. */
import { existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { RESOURCE_KINDS, type ResourceLists } from "../../base/settings/types.ts";
import { isAdjustment, isGlob, verdictOf } from "../discover/filters.ts";
import { findAt, findIndex, startSearch } from "../discover/find.ts";
import { entryAt, listFolder, posixRelative } from "../discover/folder.ts";
import { declaredLists, type Manifest, placeIn } from "../discover/manifest.ts";
import { CLAUDE_MANIFEST } from "../plugins/claude-plugin.ts";
import { error, type Finding, type Subject, warning } from "./subject.ts";

const SKIPPED_BY_PIER_ONLY = /\.(test|spec)\.[jt]s$/;

/** What Pier finds by itself and Pi finds only through the `pi` key. */
function* checkUndeclared({ root, contents }: Subject, manifest: Manifest): Generator<Finding> {
  const place = placeIn(manifest, ["pi"]);
  for (const kind of RESOURCE_KINDS) {
    for (const { path } of contents.files[kind]) {
      const name = posixRelative(root, path);
      if (name.startsWith(`${kind}/`) && !/\.m[jt]s$/.test(name)) continue;
      const hint = `add "pi": { "${kind}": ["./${name}"] }`;
      // A root index makes an extension of a local folder only, in Pier as in Pi.
      if (kind === "extensions" && !name.includes("/"))
        yield error("manifest", place, `once published, ${name} will not be found`, hint);
      else yield warning("pi-compatibility", place, `Pi would not find ${name}`, hint);
    }
  }
}

/** Once a manifest lists anything, the conventional folders no longer load by themselves. */
function* checkUnlisted({ root, packed }: Subject, manifest: Manifest, lists: ResourceLists): Generator<Finding> {
  for (const kind of RESOURCE_KINDS.filter((name) => !lists[name])) {
    const found = findAt(startSearch(kind), kind, root) ?? [];
    if (!found.some(({ path }) => packed?.has(posixRelative(root, path)))) continue;
    const hint = `add "${kind}": ["./${kind}"], or an empty list if that is meant`;
    yield warning("manifest", placeIn(manifest, ["pi"]), `${kind}/ does not load, because "pi" leaves it out`, hint);
  }
}

/** The loader itself reports a path that is missing and a glob that matches nothing. */
function* checkListed({ root }: Subject, manifest: Manifest, lists: ResourceLists): Generator<Finding> {
  for (const kind of RESOURCE_KINDS) {
    for (const [index, entry] of (lists[kind] ?? []).entries()) {
      const place = () => placeIn(manifest, ["pi", kind, index]);
      if (isAbsolute(entry)) {
        const hint = `write "./${posixRelative(root, entry)}"`;
        yield error("manifest", place(), `${entry} means nothing on another machine`, hint);
      } else if (!isAdjustment(entry) && !isGlob(entry) && findAt(startSearch(kind), entry, root)?.length === 0) {
        const hint = "check the files' names, or list the files themselves";
        yield warning("manifest", place(), `"pi.${kind}" lists ${entry}, which holds no ${kind}`, hint);
      }
    }
  }
}

/** Pi takes every script in a folder of extensions for one, and a test then stops it from starting. */
function* checkStrayTests({ root, packed }: Subject, list: string[]): Generator<Finding> {
  const verdict = verdictOf(list.filter(isAdjustment), root);
  for (const entry of list) {
    const folder = entryAt(join(root, entry));
    const files = folder?.isFolder && !existsSync(join(folder.path, "package.json")) ? listFolder(folder) : [];
    for (const { path } of findIndex(files) ? [] : files) {
      if (!SKIPPED_BY_PIER_ONLY.test(path) || !packed?.has(posixRelative(root, path)) || verdict(path) === false)
        continue;
      yield warning("pi-compatibility", { path }, "Pi would load this test as an extension", "move it to test/");
    }
  }
}

function* checkPlugin({ root, packed, contents: { plugin, manifest, files } }: Subject): Generator<Finding> {
  if (plugin?.notLoaded.length) {
    const message = `Pier does not load this plugin's ${plugin.notLoaded.join(", ")}`;
    yield warning("manifest", { path: root }, message, "make sure that its skills and commands work without them");
  }
  if (!manifest || plugin?.format !== "claude") return;
  if (existsSync(join(root, CLAUDE_MANIFEST)) && !packed?.has(CLAUDE_MANIFEST)) {
    const message = `${CLAUDE_MANIFEST} would be left out of the published package`;
    yield error("not-packed", placeIn(manifest, ["files"]), message, 'add ".claude-plugin" to "files" in package.json');
  }
  if (files.prompts.length > 0) {
    const hint = 'list them under "pi.prompts" too if their placeholders suit both';
    yield warning("pi-compatibility", manifest, "Pi does not load a Claude Code plugin's commands", hint);
  }
}

export function* checkLayout(subject: Subject): Generator<Finding> {
  const { manifest, plugin } = subject.contents;
  if (plugin) return yield* checkPlugin(subject);
  if (!manifest) return;
  const lists = declaredLists(manifest, []);
  if (lists) {
    yield* checkListed(subject, manifest, lists);
    yield* checkUnlisted(subject, manifest, lists);
  } else yield* checkUndeclared(subject, manifest);
  yield* checkStrayTests(subject, lists ? (lists.extensions ?? []) : ["extensions"]);
}
