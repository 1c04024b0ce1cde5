import { type Diagnostic, formatDiagnostic } from "../../base/diagnostics.ts";
import { printDiagnostics } from "../output.ts";
import type { RpcUi } from "./ui.ts";

/** Most clients hide stderr, so an error is sent as a notification too. */
export function reportProblems(ui: RpcUi, problems: readonly Diagnostic[]): void {
  printDiagnostics(problems);
  for (const problem of problems) if (problem.type === "error") ui.members.notify(formatDiagnostic(problem), "error");
}
