import validVersion from "semver/functions/valid.js";
import { closestWord } from "../../base/closest-word.ts";
import { isJsonObject, isStringList, type JsonPath } from "../../base/jsonc.ts";
import { RESOURCE_KINDS } from "../../base/settings/types.ts";
import { isHostPackage } from "../../registry/host-packages.ts";
import { isPackageName } from "../../registry/source.ts";
import { type Manifest, placeIn } from "../discover/manifest.ts";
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
  const { name, version, files } = manifest.data;
  const at = (...keys: JsonPath) => placeIn(manifest, keys);
  if (!isStrictJson(manifest.text)) {
    yield error("manifest", at(), "npm cannot read a package.json with comments or trailing commas", "remove them");
  }
  // A private package is never published, so it needs no name.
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
}

function* checkKeyword(manifest: Manifest): Generator<Finding> {
  const { keywords, private: isPrivate } = manifest.data;
  if (isPrivate === true || (isStringList(keywords) && keywords.includes("pi-package"))) return;
  const place = placeIn(manifest, ["keywords"]);
  yield warning("manifest", place, "`pi search` will not find this package", 'add "pi-package" to "keywords"');
}

function* checkDependencies(manifest: Manifest, field: string): Generator<Finding> {
  const dependencies = manifest.data[field];
  for (const [name, range] of Object.entries(isJsonObject(dependencies) ? dependencies : {})) {
    const place = placeIn(manifest, [field, name]);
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

function* checkKeys(manifest: Manifest): Generator<Finding> {
  for (const key of namesIn(manifest, "pi").filter((name) => !PI_KEYS.includes(name))) {
    const meant = closestWord(key, PI_KEYS);
    const place = placeIn(manifest, ["pi", key]);
    if (meant) yield warning("manifest", place, `"pi.${key}" has no effect`, `did you mean "${meant}"?`);
  }
}

export function* checkManifest({ contents: { manifest, plugin } }: Subject): Generator<Finding> {
  if (!manifest) return;
  yield* checkIdentity(manifest);
  // With the keyword, a plugin would be read as a Pi package, and lose its commands and its rules.
  if (!plugin) yield* checkKeyword(manifest);
  yield* checkDependencies(manifest, "dependencies");
  yield* checkDependencies(manifest, "optionalDependencies");
  yield* checkKeys(manifest);
}
