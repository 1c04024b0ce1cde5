import { PierError } from "../../../base/errors.ts";
import { statIfPresent, writeFileAtomic } from "../../../base/files.ts";
import { resolvePath, shortenPath } from "../../../base/paths.ts";
import { serializeEntry } from "../../../core/session/format.ts";
import type { ReadonlySessionManager } from "../../../core/session/manager.ts";
import { copyToClipboard } from "../../../ui/clipboard.ts";
import type { App } from "../app.ts";
import { confirmDone } from "../screen/notices.ts";
import type { Screen } from "../screen/screen.ts";

export async function copyText(screen: Screen, text: string | undefined): Promise<void> {
  if (text) await copyToClipboard(text);
  confirmDone(screen, text ? "Copied" : "There is nothing to copy");
}

export function copyLastReply({ screen, runtime }: App): Promise<void> {
  return copyText(screen, runtime.session.getLastAssistantText());
}

/** The current branch, as a session file. An existing file may be another conversation, so it is never replaced. */
function writeBranch(session: ReadonlySessionManager, path: string): string {
  if (statIfPresent(path)) {
    throw new PierError("FILE_EXISTS", `${shortenPath(path)} already exists`, { hint: "give another path" });
  }
  writeFileAtomic(path, [session.getHeader(), ...session.getBranch()].map(serializeEntry).join(""));
  return path;
}

export async function exportSession({ screen, runtime }: App, typed: string): Promise<void> {
  const { sessionManager } = runtime.session;
  const path = typed ? resolvePath(typed.replace(/^(["'])(.*)\1$/, "$2"), runtime.cwd) : undefined;
  const written = path?.endsWith(".jsonl")
    ? writeBranch(sessionManager, path)
    : await (await import("../../../ui/export-html/index.ts")).exportSessionToHtml(sessionManager, path);
  confirmDone(screen, `Exported to ${shortenPath(written)}`);
}
