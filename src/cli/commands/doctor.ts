import type { Command } from "commander";
import { formatDiagnostic, toDiagnostic } from "../../base/diagnostics.ts";
import { getAgentDir } from "../../base/paths.ts";
import { formatCount, plural } from "../../base/quantities.ts";
import { createAgentSessionServices } from "../../sdk/services.ts";
import { reserveStdout } from "../agent/stdout.ts";
import { type PackageCost, packageCosts } from "../doctor/costs.ts";
import { type Checkup, checkAgentFolder, checkInstallation, checkPrograms, checkRegistry } from "../doctor/machine.ts";
import { checkModel, checkProject, checkResources, checkSettings } from "../doctor/setup.ts";
import { withExamples } from "../help.ts";
import { print, printJson, printTable, type Span, styled } from "../output.ts";

interface Report {
  checks: Checkup[];
  packages: PackageCost[];
}

const isError = ({ type }: { type: string }): boolean => type === "error";

async function examine(approve: boolean | undefined): Promise<Report> {
  const machine = [checkInstallation(), checkAgentFolder(getAgentDir()), await checkRegistry()];
  // A missing package is something to report, not to download.
  process.env.PI_OFFLINE = "1";
  try {
    const services = await createAgentSessionServices({ resourceLoaderOptions: { trust: { override: approve } } });
    const programs = checkPrograms(services.settingsManager.getGlobalSettings().npmCommand);
    const setup = [programs, checkSettings(services), checkProject(services), await checkModel(services)];
    return {
      checks: [...machine, ...setup, await checkResources(services, setup)],
      packages: packageCosts(services.resourceLoader),
    };
  } catch (error) {
    return {
      checks: [...machine, { name: "Start-up", summary: "failed", problems: [toDiagnostic(error)] }],
      packages: [],
    };
  }
}

function mark({ problems }: Checkup): Span {
  if (problems.some(isError)) return styled("red", "fail");
  return problems.length > 0 ? styled("yellow", "warn") : styled("green", "ok  ");
}

function printReport({ checks, packages }: Report): void {
  for (const checkup of checks) {
    print(mark(checkup), `  ${checkup.name.padEnd(13)} ${checkup.summary}`);
    for (const problem of checkup.problems) print(formatDiagnostic(problem).replace(/^/gm, "      "));
  }
  if (packages.length > 0) {
    print();
    const rows = packages.map(({ source, scope, version = "", loadMs, promptTokens, tools, commands, skills }) => {
      const offers = Object.entries({ tool: tools, command: commands, skill: skills }).filter(
        ([, names]) => names.length > 0,
      );
      const adds = offers.map(([noun, names]) => plural(names.length, noun)).join(", ");
      return [source, version, scope, `${Math.round(loadMs)} ms`, formatCount(promptTokens), adds];
    });
    printTable(["Package", "Version", "Scope", "Load time", "Prompt tokens", "Adds"], rows);
  }
  const problems = checks.flatMap((checkup) => checkup.problems);
  const errors = problems.filter(isError).length;
  print(
    problems.length === 0
      ? "\nNo problems."
      : `\n${plural(errors, "error")}, ${plural(problems.length - errors, "warning")}.`,
  );
}

async function doctor(options: { json?: boolean; approve?: boolean }): Promise<void> {
  const { write } = process.stdout;
  const { flush } = reserveStdout();
  const report = await examine(options.approve);
  process.stdout.write = write;
  const ok = !report.checks.some(({ problems }) => problems.some(isError));
  if (options.json) printJson({ ok, ...report });
  else printReport(report);
  await flush();
  // The extensions that were loaded may have left timers or sockets open.
  process.exit(ok ? 0 : 1);
}

export function define(command: Command): void {
  withExamples(command, ["pi doctor", "pi doctor --json   # also names each package's tools, commands and skills"])
    .option("--json", "print the report as JSON")
    .option("-a, --approve", "load this project for the check, trusted or not")
    .option("--no-approve", "leave this project out")
    .action(doctor);
}
