import { type Command, Option } from "commander";
import { posixRelative } from "../../loader/discover/folder.ts";
import { countOf, printReport, runCheck } from "../authoring/check-report.ts";
import { serveTrial } from "../authoring/trial-process.ts";
import { withExamples } from "../help.ts";
import { printJson } from "../output.ts";

interface CheckOptions {
  json?: boolean;
  load: boolean;
  strict?: boolean;
  serveTrial?: boolean;
}

async function check(path: string, options: CheckOptions): Promise<void> {
  if (options.serveTrial && process.send) return serveTrial();
  const report = await runCheck(path, options);
  const [errors, warnings] = [countOf(report, "error"), countOf(report, "warning")];
  const ok = errors === 0 && !(options.strict && warnings > 0);
  if (options.json) {
    const findings = report.findings.map(({ type, rule, path: file = report.root, line, column, message, hint }) => {
      return { severity: type, rule, file: posixRelative(report.root, file) || ".", line, column, message, fix: hint };
    });
    printJson({ ok, root: report.root, errors, warnings, findings });
  } else printReport(report);
  if (!ok) process.exitCode = 1;
}

export function define(command: Command): void {
  withExamples(command, [
    "pi check",
    "pi check ./my-skill --strict",
    "pi check --json --no-load   # runs none of the package's code",
  ])
    .argument("[path]", "a package's folder, or one resource file", ".")
    .option("--json", "print the findings as JSON")
    .option("--strict", "fail on warnings too")
    .option("--no-load", "do not run the extensions to see whether they load")
    .addOption(new Option("--serve-trial").hideHelp())
    .action(check);
}
