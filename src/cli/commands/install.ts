import type { Command } from "commander";
import { PierError } from "../../base/errors.ts";
import { type InstallOptions, installPackages } from "../../registry/operations/install.ts";
import { syncScope } from "../../registry/operations/sync.ts";
import { withExamples } from "../help.ts";
import { print, printDiagnostics } from "../output.ts";
import { runOperation } from "../packages/context.ts";
import { counted } from "../packages/count.ts";
import { printOutcome } from "../packages/print-outcome.ts";
import { type ScopeOptions, scopesInForce, targetScope, withScopeOptions } from "../packages/scopes.ts";

type Options = ScopeOptions & InstallOptions & { frozen?: boolean };

async function installDeclared(options: Options): Promise<void> {
  if (options.allowScripts !== undefined || options.force) {
    throw new PierError("INVALID_ARGUMENT", "--allow-scripts and --force apply to the packages that you name", {
      hint: "for example: pi install --allow-scripts npm:kit",
    });
  }
  // CI has only the two files, and so no trust decision. Filling the store from them loads and runs nothing.
  const { scopes, skipped } = scopesInForce({ ...options, approve: options.approve ?? options.frozen });
  printDiagnostics(skipped);
  let inPlace = 0;
  for (const scope of scopes) {
    const outcome = await runOperation(options, (context) => syncScope(context, scope, options));
    printOutcome({ ...outcome, packages: outcome.packages.filter(({ action }) => action !== "unchanged") });
    inPlace += outcome.packages.filter(({ action }) => action !== "removed").length;
  }
  if (!process.exitCode) print(inPlace > 0 ? `${counted(inPlace, "package")} in place.` : "No packages to install.");
}

async function install(sources: string[], options: Options): Promise<void> {
  if (sources.length === 0) return installDeclared(options);
  if (options.frozen) {
    throw new PierError("INVALID_ARGUMENT", "--frozen installs what the lock holds, so it takes no source", {
      hint: "leave out either",
    });
  }
  const outcome = await runOperation(options, (context) =>
    installPackages(context, targetScope(options), sources, options),
  );
  printOutcome(outcome, { unchanged: "Already installed:" });
}

export function define(command: Command): void {
  withExamples(withScopeOptions(command, "install for this project, in .pi/settings.json"), [
    "pi install npm:pi-mcp-adapter                  # or @1.2.3, @^1, @next",
    "pi install git:github.com/owner/repo@v1        # also https, ssh, git@host:path and file://",
    "pi install git:github.com/owner/repo//packages/kit",
    "pi install -l ./my-package                     # a folder, a file or a .tgz",
    "pi install builtin:guard",
    "pi install plugin:name@git:github.com/owner/marketplace",
    "pi install --frozen                            # in CI: exactly what pi-lock.json holds",
  ])
    .argument("[sources...]", "with none, installs what settings and the lock declare")
    .option("--frozen", "fail if settings and the lock disagree, and change neither")
    .option("--allow-scripts", "run these packages' install scripts, now and on updates")
    .option("--no-allow-scripts", "withdraw that")
    .option("--force", "resolve the sources again, even if the lock has an answer")
    .action(install);
}
