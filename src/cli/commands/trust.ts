import { type Command, Option } from "commander";
import { PierError } from "../../base/errors.ts";
import { getAgentDir, shortenPath } from "../../base/paths.ts";
import { readSettingsFile, userSettingsPath } from "../../base/settings/file.ts";
import { forgetDecision } from "../../loader/trust/decisions.ts";
import { locateProject } from "../../loader/trust/project.ts";
import { applyTrustAnswer } from "../../loader/trust/resolve.ts";
import { reviewProject, type TrustReview } from "../../loader/trust/review.ts";
import { isTrustedState, type TrustState } from "../../loader/trust/status.ts";
import { withExamples } from "../help.ts";
import { canAsk, confirm, print, printJson, type Style, styled } from "../output.ts";

interface TrustOptions {
  yes?: boolean;
  status?: boolean;
  revoke?: boolean;
  deny?: boolean;
  json?: boolean;
}

const HEADLINES: Record<TrustState, string> = {
  empty: "has nothing that needs trust",
  new: "is not trusted",
  trusted: "is trusted",
  changed: "has changed since you trusted it",
  distrusted: "is not trusted, as you decided",
};
const DIFF_STYLES: Record<string, Style> = { "+": "green", "-": "red", "@": "cyan" };

function printReview({ root, state, loads, changes }: TrustReview): void {
  print(styled("bold", shortenPath(root)), ` ${HEADLINES[state]}.`);
  if (loads.length > 0) print(state === "trusted" ? "\nIt loads:" : "\nIt would load:");
  for (const line of loads) print(`  ${line}`);
  for (const { type, path, diff } of changes) {
    print("\n", styled("bold", `${type} ${path}`));
    for (const line of diff.split("\n")) print("  ", styled(DIFF_STYLES[line[0] ?? ""] ?? "dim", line));
  }
}

function printStatus(review: TrustReview, json?: boolean): void {
  const { root, state, loads, changes, project } = review;
  const trusted = isTrustedState(state, readSettingsFile(userSettingsPath(project.agentDir)).defaultProjectTrust);
  if (json) printJson({ root, state, trusted, loads, changes });
  else printReview(review);
  if (!json && trusted && !isTrustedState(state, "ask"))
    print('\nIt loads all the same, because "defaultProjectTrust" is "always".');
}

async function trust(options: TrustOptions): Promise<void> {
  const place = { cwd: process.cwd(), agentDir: getAgentDir() };
  if (options.revoke) {
    const project = locateProject(place);
    forgetDecision(project);
    return print(`Revoked: no decision is saved for ${shortenPath(project.root)}.`);
  }
  const review = reviewProject(place.cwd, place.agentDir);
  if (options.status || options.json) return printStatus(review, options.json);
  if (options.deny) {
    applyTrustAnswer(review, "distrust");
    return print(`Nothing from ${shortenPath(review.root)} will load until you run \`pi trust\` there.`);
  }
  printReview(review);
  if (review.state === "trusted" || review.state === "empty") return;
  print("\nA trusted project's code runs with all of your permissions.");
  if (!options.yes && !canAsk()) {
    throw new PierError("CONFIRMATION_NEEDED", "there is no terminal to ask on", { hint: "run `pi trust --yes`" });
  }
  if (options.yes || (await confirm("Trust this project?"))) {
    applyTrustAnswer(review, "trust");
    print(styled("green", "Trusted."), " A change to its settings, lock or code will ask again.");
  } else {
    print("Nothing was changed.");
    process.exitCode = 1;
  }
}

export function define(command: Command): void {
  withExamples(command, [
    "pi trust            # show what would load and what changed, then ask",
    "pi trust --yes      # the same, with no question",
    "pi trust --status --json",
    "pi trust --revoke",
  ])
    .addOption(
      new Option("-y, --yes", "trust the project as it is now").conflicts(["status", "json", "revoke", "deny"]),
    )
    .addOption(new Option("--status", "only show the project's state").conflicts(["revoke", "deny"]))
    .addOption(new Option("--json", "show the state as JSON").conflicts(["revoke", "deny"]))
    .addOption(new Option("--revoke", "forget the saved decision").conflicts("deny"))
    .option("--deny", "save a no, so that the terminal stops asking")
    .action(trust);
}
