import { readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import compareVersions from "semver/functions/rcompare.js";
import validVersion from "semver/functions/valid.js";
import { readText } from "../../base/files.ts";
import { redactUrls } from "../../base/redact.ts";
import { fetchForInspection } from "../fetch-folder.ts";
import { withoutCredentials } from "../git/source.ts";
import { readManifest } from "../manifest.ts";
import { readNpmConfig } from "../npm/config.ts";
import { fetchPackument, type Packument } from "../npm/packument.ts";
import { identityOf, parseSource } from "../source.ts";
import { installScriptsOf } from "../store/scripts.ts";
import { dateOf, keywordsOf, lineOf, objectOf, personOf, textRecordOf } from "./fields.ts";
import { type FindContext, kindsOf, type Profile } from "./types.ts";

const MAX_README_LENGTH = 200_000;

/** Links are not followed, here or for the README: one could lead to any file of the reader's. */
function measure(path: string, size = { files: 0, bytes: 0 }): Profile["size"] {
  const stats = statSync(path);
  if (stats.isFile()) return Object.assign(size, { files: size.files + 1, bytes: size.bytes + stats.size });
  for (const entry of readdirSync(path, { withFileTypes: true })) {
    const isOwn = entry.isFile() || (entry.isDirectory() && ![".git", "node_modules"].includes(entry.name));
    if (isOwn) measure(join(path, entry.name), size);
  }
  return size;
}

function readReadme(root: string): string {
  const entries = statSync(root).isDirectory() ? readdirSync(root, { withFileTypes: true }) : [];
  const readme = entries.find((entry) => entry.isFile() && /^readme(\.(md|markdown|txt))?$/i.test(entry.name));
  return readme ? readText(join(root, readme.name)).slice(0, MAX_README_LENGTH) : "";
}

function registryFacts(
  packument: Packument | undefined,
  version = "",
): Pick<Profile, "versions" | "published" | "publisher" | "deprecated"> {
  const release = objectOf(packument?.versions[version]);
  const publishedAt = (number: string): string | undefined => dateOf(packument?.time?.[number]);
  const numbers = Object.keys(packument?.versions ?? {}).filter((number) => validVersion(number));
  return {
    versions: numbers.sort(compareVersions).map((number) => ({ version: number, published: publishedAt(number) })),
    published: publishedAt(version),
    publisher: personOf(release._npmUser) ?? personOf([release.maintainers].flat()[0]),
    deprecated: lineOf(release.deprecated),
  };
}

/** Fetches one package without its dependencies and describes it. Nothing of it runs, and no setting changes. */
export async function fetchProfile(context: FindContext, source: string): Promise<Profile> {
  const parsed = parseSource(source, context.cwd);
  const [folder, packument] = await Promise.all([
    fetchForInspection(context, source),
    parsed.type === "npm" ? fetchPackument(readNpmConfig(), parsed.name, { full: true }) : undefined,
  ]);
  const { root, commit } = folder;
  const manifest = readManifest(root);
  const { pluginFields, ...contents } = await context.readContents(folder);
  const fields = { ...pluginFields, ...objectOf(manifest) };
  const [onlySkill] = contents.resources.skills.length === 1 ? contents.resources.skills : [];
  const scripts = installScriptsOf(root, manifest, { artifact: { commit }, folder: root });
  const dependencies = Object.entries({
    ...textRecordOf(manifest.dependencies),
    ...textRecordOf(manifest.optionalDependencies),
  });
  const homepage = lineOf(fields.homepage ?? objectOf(fields.repository).url ?? fields.repository);
  return {
    name: lineOf(parsed.type === "plugin" ? parsed.name : (folder.name ?? fields.name)) ?? basename(identityOf(parsed)),
    source: withoutCredentials(source),
    version: lineOf(folder.version ?? fields.version),
    commit,
    description: lineOf(fields.description ?? onlySkill?.description) ?? "",
    keywords: keywordsOf(fields.keywords),
    license: lineOf(objectOf(fields.license).type ?? fields.license),
    homepage: homepage && withoutCredentials(homepage).replace(/^git\+|\.git$/g, ""),
    ...registryFacts(packument, folder.version),
    author: personOf(fields.author),
    size: measure(root),
    dependencies: Object.fromEntries(dependencies.map(([name, range]) => [name, redactUrls(range)])),
    installScripts: Object.fromEntries(scripts.map(({ event, command }) => [event, command])),
    kinds: kindsOf(contents),
    ...contents,
    readme: readReadme(root),
  };
}
