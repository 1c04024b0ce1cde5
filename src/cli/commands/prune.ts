import type { Command } from "commander";
import { getAgentDir } from "../../base/paths.ts";
import { prunePacks } from "../../loader/modules/prune.ts";
import { type PruneOptions, pruneStore } from "../../registry/operations/prune.ts";
import { withExamples } from "../help.ts";
import { print } from "../output.ts";
import { runOperation } from "../packages/context.ts";
import { counted } from "../packages/count.ts";
import { scopesInForce } from "../packages/scopes.ts";

async function prune(options: PruneOptions): Promise<void> {
  const { trees, downloads, bytes, saved } = await runOperation({}, (context) =>
    pruneStore(context, scopesInForce({}).scopes, options),
  );
  if (!options.dryRun) prunePacks(getAgentDir());
  for (const dir of saved) print(`Files that had been changed in a freed package are now in ${dir}`);
  if (trees + downloads + bytes === 0) return print("Nothing to free.");
  const size = bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
  print(
    `${options.dryRun ? "Would free" : "Freed"} ${size}: ${counted(trees, "package")} and ${counted(downloads, "download")}.`,
  );
}

export function define(command: Command): void {
  withExamples(command, ["pi prune", "pi prune --all --dry-run"])
    .option("--all", "also free what only the history uses, so that a rollback has to download it again")
    .option("--dry-run", "only say how much would be freed")
    .action(prune);
}
