import type { ExtensionAPI, ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import { PierError } from "pier-agent";
import { checkText, readLimits } from "./limits.ts";

// Task notes are entries of the conversation's tree, so each branch has its own and a fork takes them along.

const ENTRY_TYPE = "pier-notes";
const VERSION = 1;

export type Author = "user" | "agent";

export interface TaskNote {
  id: string;
  kind: "note" | "constraint";
  author: Author;
  text: string;
}

type Change = { version: number; add?: TaskNote; remove?: string };

function changesIn(entries: SessionEntry[]): Change[] {
  return entries.flatMap((entry) => {
    if (entry.type !== "custom" || entry.customType !== ENTRY_TYPE) return [];
    const change = entry.data as Change;
    if (change.version === VERSION) return change;
    throw new PierError(
      "NEWER_FORMAT",
      `this session has notes of version ${change.version}: update the notes package`,
    );
  });
}

/** The notes that stand at the end of `branch`. */
export function notesOf(branch: SessionEntry[]): TaskNote[] {
  const notes = new Map<string, TaskNote>();
  for (const { add, remove } of changesIn(branch)) {
    if (add) notes.set(add.id, add);
    if (remove) notes.delete(remove);
  }
  return [...notes.values()];
}

export function addTaskNote(pi: ExtensionAPI, ctx: ExtensionContext, draft: Omit<TaskNote, "id">): TaskNote {
  const limits = readLimits(ctx);
  checkText(draft.text, limits);
  const branch = ctx.sessionManager.getBranch();
  const notes = notesOf(branch);
  const same = notes.find(
    ({ text, kind, author }) => text === draft.text && kind === draft.kind && author === draft.author,
  );
  if (same) return same;
  if ([...notes, draft].reduce((total, { text }) => total + text.length, 0) > limits.maxTaskChars) {
    throw new PierError("NOTES_FULL", `task notes are limited to ${limits.maxTaskChars} characters: remove some first`);
  }
  const note = { id: `t${changesIn(branch).filter(({ add }) => add).length + 1}`, ...draft };
  pi.appendEntry<Change>(ENTRY_TYPE, { version: VERSION, add: note });
  return note;
}

/** Whoever removes a note may not be the agent if the user wrote it. */
export function checkRemoval(id: string, note: { author: Author } | undefined, remover: Author): void {
  if (!note) throw new PierError("NO_SUCH_NOTE", `there is no note ${id}`);
  if (note.author === "user" && remover === "agent") {
    throw new PierError("USERS_NOTE", `the user wrote ${id}, and only they can remove it, with /notes remove ${id}`);
  }
}

export function removeTaskNote(pi: ExtensionAPI, ctx: ExtensionContext, id: string, remover: Author): void {
  checkRemoval(
    id,
    notesOf(ctx.sessionManager.getBranch()).find((note) => note.id === id),
    remover,
  );
  pi.appendEntry<Change>(ENTRY_TYPE, { version: VERSION, remove: id });
}

export function formatTaskNotes(notes: TaskNote[]): string {
  return notes.map(({ id, kind, author, text }) => `[${id}, ${kind} by the ${author}] ${text}`).join("\n");
}
