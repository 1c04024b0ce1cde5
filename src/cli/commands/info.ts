import type { Command } from "commander";
import { statIfPresent } from "../../base/files.ts";
import { resolvePath } from "../../base/paths.ts";
import { plainLine } from "../../base/plain-text.ts";
import { formatAge, formatCount, plural } from "../../base/quantities.ts";
import { withVisibleEscapes } from "../../base/visible-escapes.ts";
import { formatSize } from "../../core/tools/truncate.ts";
import { describeReading, installCommand, READING_CAVEAT, singular } from "../../registry/find/labels.ts";
import { fetchProfile } from "../../registry/find/profile.ts";
import type { Profile } from "../../registry/find/types.ts";
import { isPackageName } from "../../registry/source.ts";
import { findContext, registryOption } from "../find/context.ts";
import { withExamples } from "../help.ts";
import { print, printDiagnostics, printJson, styled } from "../output.ts";

const SHOWN_VERSIONS = 8;

type Fact = [label: string, text: string | false | undefined];

function printFacts(facts: Fact[]): void {
  for (const [label, text] of facts) if (text) print(styled("dim", `  ${label.padEnd(17)}`), plainLine(text));
}

function factsOf(profile: Profile): Fact[] {
  const { published, versions, size, skillTokens } = profile;
  const older = versions.length - SHOWN_VERSIONS;
  const scripts = Object.entries(profile.installScripts).map(
    ([event, script]) => `${event}: ${withVisibleEscapes(script)}`,
  );
  return [
    ["publisher", profile.publisher],
    ["stated author", profile.author],
    ["published", published && `${published.slice(0, 10)} (${formatAge(new Date(published))})`],
    [
      "versions",
      versions
        .slice(0, SHOWN_VERSIONS)
        .map(({ version }) => version)
        .join(", ") + (older > 0 ? ` and ${older} older` : ""),
    ],
    ["commit", profile.commit],
    ["licence", profile.license ?? "none stated"],
    ["home", profile.homepage],
    ["size", `${formatSize(size.bytes)} in ${plural(size.files, "file")}, without dependencies`],
    [
      "dependencies",
      Object.entries(profile.dependencies)
        .map((pair) => pair.join("@"))
        .join(", ") || "none",
    ],
    ["install scripts", scripts.length ? `${scripts.join("; ")} (skipped without --allow-scripts)` : "none"],
    [
      "skills cost",
      skillTokens.listed > 0 &&
        `~${formatCount(skillTokens.listed)} tokens in every request, ~${formatCount(skillTokens.full)} if all are read`,
    ],
    ["not loaded", profile.notLoaded.join(", ")],
  ];
}

function printProfile(profile: Profile): void {
  const { name, version, description, deprecated, reading } = profile;
  print(styled("bold", name), version ? ` ${version}` : "");
  if (description) print(description);
  if (deprecated) print(styled("yellow", `Deprecated: ${deprecated}`));
  print();
  printFacts(factsOf(profile));
  for (const kind of profile.kinds) {
    print("\n", styled("bold", plural(profile.resources[kind].length, singular(kind))));
    for (const resource of profile.resources[kind]) {
      const summary = plainLine(resource.description ?? "").replace(/^(.{100}).+/u, "$1…");
      print("  ", styled("cyan", plainLine(resource.name)), summary && `  ${summary}`);
    }
  }
  if (reading) {
    print("\n", styled("bold", "What the code appears to do"), ` (${plural(reading.filesRead, "file")} read)`);
    printFacts(describeReading(reading));
    print(styled("dim", `  ${READING_CAVEAT}`));
  }
  printDiagnostics(profile.diagnostics);
  if (profile.kinds.length > 0) print("\n", styled("dim", installCommand(profile.source)));
}

/** Nothing is installed here, so a name that is no file can safely be taken for an npm package. */
function isBareName(typed: string): boolean {
  return isPackageName(typed.replace(/(?!^)@[^:/]*$/, "")) && !statIfPresent(resolvePath(typed));
}

async function info(typed: string, { json }: { json?: boolean }): Promise<void> {
  const profile = await fetchProfile(findContext(), isBareName(typed) ? `npm:${typed}` : typed);
  if (json) printJson(profile);
  else printProfile(profile);
}

export function define(command: Command): void {
  command
    .argument("<source>", "anything that `pi install` takes, or the name of an npm package")
    .addOption(registryOption())
    .option("--json", "print everything as JSON, with all versions and the README")
    .action(info);
  withExamples(command, [
    "pi info npm:pi-mermaid",
    "pi info git:github.com/owner/repo@v2",
    "pi info ./my-package --json",
  ]);
}
