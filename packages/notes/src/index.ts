import { existsSync } from "node:fs";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { requireConfig } from "pier-agent";
import { registerCommand } from "./command.ts";
import { readLimits } from "./limits.ts";
import { formatTaskNotes, notesOf } from "./task-notes.ts";
import { registerTools } from "./tools.ts";

const HEADING = "These notes were kept word for word from before the summary. Constraints hold until they are removed.";

export default function notes(pi: ExtensionAPI): void {
  requireConfig(pi, readLimits);
  registerTools(pi);
  registerCommand(pi);

  // A conversation is saved only once it has begun, so `pi -p "/notes add …"` would lose the note without a word.
  pi.on("session_shutdown", (_event, { hasUI, sessionManager, ui }) => {
    const file = sessionManager.getSessionFile();
    if (hasUI || !file || existsSync(file) || notesOf(sessionManager.getBranch()).length === 0) return;
    ui.notify(
      "The note was not kept, as there is no conversation. Give a prompt after the command, or use -c.",
      "warning",
    );
  });

  // Until a compaction, the conversation itself shows each note. After one, the notes as they stood then follow the
  // summary, and later changes show as before. So the start of the request stays the same, and cached.
  pi.on("context", ({ messages }, ctx) => {
    const summaryAt = messages.findIndex(({ role }) => role === "compactionSummary");
    const summary = messages[summaryAt];
    if (!summary) return undefined;
    const branch = ctx.sessionManager.getBranch();
    const kept = notesOf(
      branch.slice(
        0,
        branch.findLastIndex(({ type }) => type === "compaction"),
      ),
    );
    if (kept.length === 0) return undefined;
    const content = `${HEADING}\n${formatTaskNotes(kept)}`;
    const { timestamp } = summary;
    return {
      messages: messages.toSpliced(summaryAt + 1, 0, {
        role: "custom",
        customType: "notes",
        content,
        display: false,
        timestamp,
      }),
    };
  });
}
