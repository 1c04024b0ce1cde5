import { type Command, Option } from "commander";
import { PierError } from "../../base/errors.ts";
import { isOffline } from "../../base/offline.ts";
import { getAgentDir } from "../../base/paths.ts";
import { forgetSearches } from "../../registry/find/answer-cache.ts";
import { FIRST_VERSION, nextVersion } from "../../registry/publish/bare-skill.ts";
import { runNpm } from "../../registry/publish/npm.ts";
import { type Release, withRelease } from "../authoring/release.ts";
import { withExamples } from "../help.ts";
import { print, styled } from "../output.ts";

interface PublishOptions {
  dryRun?: boolean;
  name?: string;
  tag?: string;
  registry?: string;
  access?: string;
  otp?: string;
}

function npmArguments({ name, dir }: Release, { tag, registry, access, otp }: PublishOptions): string[] {
  // A registry configured for the scope would otherwise win over --registry, and the package would go to the wrong one.
  const scoped = name.startsWith("@") ? { [`${name.split("/")[0]}:registry`]: registry } : {};
  const flags = Object.entries({ tag, registry, ...scoped, access, otp }).flatMap(([flag, value]) =>
    value ? `--${flag}=${value}` : [],
  );
  return ["publish", dir, ...flags];
}

async function send(release: Release, options: PublishOptions): Promise<void> {
  const { name, version, manifest, npm } = release;
  if (manifest.private === true) {
    throw new PierError("PRIVATE_PACKAGE", `${name} is marked private`, {
      hint: 'remove "private" from package.json to publish it',
    });
  }
  if (options.dryRun) return print("This was a dry run, so nothing was published.");
  const code = await runNpm(npmArguments(release, options), npm);
  if (code !== 0) {
    const login = `npm login${options.registry ? ` --registry ${options.registry}` : ""}`;
    throw new PierError("PUBLISH_FAILED", `npm did not publish ${name}@${version}`, {
      detail: "Its own message is above.",
      hint: `if it asks for a login, run \`${login}\`; if the version exists, raise it`,
    });
  }
  forgetSearches(getAgentDir());
  print(
    styled("green", "Published"),
    ` ${name}@${version}. To use it: pi install npm:${name}${options.tag ? `@${options.tag}` : ""}`,
  );
}

function publish(path: string, options: PublishOptions): Promise<void> {
  if (isOffline() && !options.dryRun) {
    throw new PierError("OFFLINE", "Pier is offline, so it cannot publish", {
      hint: "drop --offline and PI_OFFLINE, or pass --dry-run",
    });
  }
  const defaultVersion = (name: string): Promise<string> =>
    nextVersion(name, options.registry).catch((error: unknown) => {
      // A dry run is of use without a registry too.
      if (options.dryRun) return FIRST_VERSION;
      throw error;
    });
  return withRelease(path, { name: options.name, defaultVersion }, (release) => send(release, options));
}

export function define(command: Command): void {
  withExamples(command, [
    "pi publish --dry-run",
    "pi publish --tag next --registry http://localhost:4873",
    "pi publish ./my-skill --name @me/my-skill --access public",
  ])
    .argument("[path]", "a package's folder, or a folder with a SKILL.md", ".")
    .option("--dry-run", "check and show the contents only")
    .option("--tag <tag>", "the dist-tag to publish under (default: latest)")
    .option("--registry <url>", "the registry to publish to (default: npm's configuration)")
    .addOption(new Option("--access <level>", "who may install a scoped package").choices(["public", "restricted"]))
    .option("--otp <code>", "a one-time password, where npm cannot ask for it")
    .option("--name <name>", "the package name for a bare skill (default: the skill's)")
    .action(publish);
}
