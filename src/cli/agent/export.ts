import { PierError } from "../../base/errors.ts";
import { statIfPresent } from "../../base/files.ts";
import { SessionManager } from "../../core/session/manager.ts";
import { exportSessionToHtml } from "../../ui/export-html/index.ts";
import { print, printDiagnostics } from "../output.ts";

export async function exportSession(sessionPath: string, outputPath: string | undefined): Promise<void> {
  if (!statIfPresent(sessionPath)) {
    throw new PierError("SESSION_NOT_FOUND", `there is no session at ${sessionPath}`, {
      hint: "/session shows a conversation's file",
    });
  }
  const session = SessionManager.open(sessionPath);
  printDiagnostics(session.takeWarnings());
  print(await exportSessionToHtml(session, outputPath));
}
