import { join, posix } from "node:path";
import { PierError } from "../../base/errors.ts";
import { isJsonObject, type JsonObject, readJsoncObject } from "../../base/jsonc.ts";
import { type GitSource, parseGitSource, withoutCredentials } from "../git/source.ts";
import type { Session } from "../session.ts";
import { identityOf, type NpmSource, type PluginSource, parseSource } from "../source.ts";
import { type Resolved, resolveCommit, resolveRelease } from "./artifact.ts";

function unusable({ name }: PluginSource, detail: string): PierError {
  return new PierError("UNSUPPORTED_PLUGIN", `the plugin ${name} cannot be installed`, {
    detail,
    hint: "if its files are in a repository or on npm, install them from there",
  });
}

/** A plugin that the marketplace lists but keeps elsewhere. */
async function resolveElsewhere(session: Session, plugin: PluginSource, place: JsonObject): Promise<Resolved> {
  const { source: kind, repo, url = repo, path, ref, sha = ref, version } = place;
  if (kind === "npm") {
    const { name, spec } = parseSource(`npm:${place.package}@${version ?? ""}`) as NpmSource;
    return resolveRelease(session, name, spec);
  }
  if (typeof url !== "string" || !["github", "url", "git-subdir"].includes(String(kind))) {
    throw unusable(plugin, `Its source is of the kind "${kind}". Pier takes folders, git repositories and npm.`);
  }
  const address = /^[\w-]+\/[\w.-]+$/.test(url) ? `github.com/${url}` : url;
  const git = parseGitSource(`git:${address}${path ? `//${path}` : ""}${sha ? `#${sha}` : ""}`);
  if (!git.host && plugin.marketplace.host) throw unusable(plugin, "A remote marketplace cannot name a local folder.");
  const { artifact, ...resolved } = await resolveCommit(session, git.url, git.ref, git.subfolder);
  const pathOf = (source: GitSource): string => new URL(source.url).pathname;
  const repository = git.host
    ? withoutCredentials(git.url)
    : `./${posix.relative(pathOf(plugin.marketplace), pathOf(git))}`;
  return { ...resolved, artifact: { ...artifact, repository } };
}

/** Looks a plugin up in `.claude-plugin/marketplace.json`, and pins whatever that points at. */
export async function resolvePlugin(
  session: Session,
  plugin: PluginSource,
): Promise<Resolved & { marketplaceEntry: JsonObject }> {
  const { url, ref, subfolder } = plugin.marketplace;
  const marketplace = await resolveCommit(session, url, ref, subfolder);
  const catalogue = readJsoncObject(join(await marketplace.unpack(), ".claude-plugin", "marketplace.json"));
  const entries = Array.isArray(catalogue?.plugins) ? catalogue.plugins.filter(isJsonObject) : [];
  const entry = entries.find(({ name }) => name === plugin.name);
  if (!entry) {
    throw new PierError("SOURCE_NOT_FOUND", `${identityOf(plugin.marketplace)} lists no plugin named ${plugin.name}`, {
      detail: catalogue
        ? `It has: ${entries.map(({ name }) => name).join(", ")}`
        : "It has no .claude-plugin/marketplace.json.",
      hint: "check the plugin's name and the repository",
    });
  }
  // The address may hold credentials, and the entry goes into the lock.
  const { source: place, ...marketplaceEntry } = entry;
  if (isJsonObject(place)) return { ...(await resolveElsewhere(session, plugin, place)), marketplaceEntry };
  if (typeof place !== "string") throw unusable(plugin, "The marketplace gives no source for it.");

  const pluginRoot = !place.startsWith(".") && isJsonObject(catalogue?.metadata) && catalogue.metadata.pluginRoot;
  const inner = posix.join(String(pluginRoot || ""), place);
  if (posix.isAbsolute(inner) || inner.split(/[/\\]/).includes(".."))
    throw unusable(plugin, `${place} leaves the marketplace.`);
  const folder = posix.join("/", subfolder ?? "", inner).replace(/^\/|\/$/g, "");
  return { ...(await resolveCommit(session, url, marketplace.artifact.commit, folder)), marketplaceEntry };
}
