import { isAbsolute, relative } from "node:path";
import { formatDiagnostic } from "../../base/diagnostics.ts";
import { getAgentDir, isInside, resolvePath } from "../../base/paths.ts";
import { plural } from "../../base/quantities.ts";
import { RESOURCE_KINDS } from "../../base/settings/types.ts";
import { type CheckReport, checkPackage } from "../../loader/check/check-package.ts";
import type { Finding } from "../../loader/check/subject.ts";
import { print, styled } from "../output.ts";
import { tryInChildProcess } from "./trial-process.ts";

export function runCheck(path: string, { load = true } = {}): Promise<CheckReport> {
  return checkPackage(resolvePath(path), { agentDir: getAgentDir(), tryLoading: load ? tryInChildProcess : undefined });
}

export function countOf({ findings }: CheckReport, type: Finding["type"]): number {
  return findings.filter((finding) => finding.type === type).length;
}

function displayPath(path: string | undefined): string | undefined {
  return path && isAbsolute(path) && isInside(process.cwd(), path) ? relative(process.cwd(), path) || "." : path;
}

export function printReport(report: CheckReport): void {
  for (const finding of report.findings) {
    const text = formatDiagnostic({ ...finding, path: displayPath(finding.path) });
    print(styled(finding.type === "error" ? "red" : "yellow", finding.type), text.slice(finding.type.length), "\n");
  }
  const { files } = report.contents;
  const checked = RESOURCE_KINDS.filter((kind) => files[kind].length > 0).map((kind) =>
    plural(files[kind].length, kind.slice(0, -1)),
  );
  const [errors, warnings] = [countOf(report, "error"), countOf(report, "warning")];
  const verdict =
    errors + warnings === 0 ? "no problems" : `${plural(errors, "error")}, ${plural(warnings, "warning")}`;
  print(
    `Checked ${checked.join(", ") || "no resources"}: `,
    styled(errors ? "red" : warnings ? "yellow" : "green", verdict),
    ".",
  );
}
