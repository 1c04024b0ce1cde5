import { createHash } from "node:crypto";
import { basename, join } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { findProjectRoot, getAgentDir, PierError, readVersionedJson, withFileLock, writeFileAtomic } from "pier-agent";
import { checkText, readLimits } from "./limits.ts";
import { type Author, checkRemoval } from "./task-notes.ts";

const VERSION = 1;

export interface ProjectNote {
  id: string;
  author: Author;
  date: string;
  text: string;
}

interface Notebook {
  version: number;
  /** Numbers are never used twice, so an id in an old conversation cannot name another note. */
  lastNumber: number;
  notes: ProjectNote[];
}

function notebookPath(ctx: ExtensionContext): string {
  if (!readLimits(ctx).projectNotes)
    throw new PierError("NOTES_OFF", "project notes are turned off in config/notes.yaml");
  const root = findProjectRoot(ctx.cwd, getAgentDir());
  const digest = createHash("sha256").update(root).digest("hex").slice(0, 12);
  return join(getAgentDir(), "pier", "notes", `${basename(root).slice(0, 40)}-${digest}.json`);
}

function readNotebook(path: string): Notebook {
  const stored = readVersionedJson<Notebook>(path, {
    version: VERSION,
    isWhole: ({ notes, lastNumber }) => Array.isArray(notes) && Number.isInteger(lastNumber),
    hint: "repair it or move it away",
  });
  return stored ?? { version: VERSION, lastNumber: 0, notes: [] };
}

/** Under a lock, because sessions in one project share the file. */
function editNotebook<Result>(ctx: ExtensionContext, edit: (notebook: Notebook) => Result): Promise<Result> {
  const path = notebookPath(ctx);
  return withFileLock(path, () => {
    const notebook = readNotebook(path);
    const result = edit(notebook);
    writeFileAtomic(path, `${JSON.stringify(notebook, null, 2)}\n`, { mode: 0o600 });
    return result;
  });
}

export function projectNotes(ctx: ExtensionContext): ProjectNote[] {
  return readNotebook(notebookPath(ctx)).notes;
}

export function addProjectNote(ctx: ExtensionContext, text: string, author: Author): Promise<ProjectNote> {
  checkText(text, readLimits(ctx));
  return editNotebook(ctx, (notebook) => {
    const same = notebook.notes.find((note) => note.text === text && note.author === author);
    if (same) return same;
    const note = { id: `p${++notebook.lastNumber}`, author, date: new Date().toISOString().slice(0, 10), text };
    notebook.notes.push(note);
    return note;
  });
}

export function removeProjectNote(ctx: ExtensionContext, id: string, remover: Author): Promise<void> {
  return editNotebook(ctx, (notebook) => {
    checkRemoval(
      id,
      notebook.notes.find((note) => note.id === id),
      remover,
    );
    notebook.notes = notebook.notes.filter((note) => note.id !== id);
  });
}
