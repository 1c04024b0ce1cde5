import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { PierError, plainText, reportFault } from "pier-agent";
import { addProjectNote, projectNotes, removeProjectNote } from "./project-notes.ts";
import { describeSearch } from "./search.ts";
import { addTaskNote, formatTaskNotes, notesOf, removeTaskNote, type TaskNote } from "./task-notes.ts";

const USAGE = "/notes [add TEXT | constraint TEXT | remember TEXT | search WORDS | remove ID]";

export function registerCommand(pi: ExtensionAPI): void {
  /** The model did not see the command, so it is told what changed. */
  const tellModel = (content: string): void =>
    pi.sendMessage({ customType: "notes", content, display: false }, { triggerTurn: false });

  const add = (kind: TaskNote["kind"]) => (text: string, ctx: ExtensionContext) => {
    const note = addTaskNote(pi, ctx, { kind, text, author: "user" });
    tellModel(formatTaskNotes([note]));
    return `Saved as ${note.id}.`;
  };

  const actions = new Map<string, (text: string, ctx: ExtensionContext) => string | Promise<string>>([
    [
      "list",
      (_, ctx) => formatTaskNotes(notesOf(ctx.sessionManager.getBranch())) || `No notes on this branch. ${USAGE}`,
    ],
    ["add", add("note")],
    ["constraint", add("constraint")],
    ["remember", async (text, ctx) => `Saved as ${(await addProjectNote(ctx, text, "user")).id}.`],
    ["search", (query, ctx) => describeSearch(projectNotes(ctx), query)],
    [
      "remove",
      async (id, ctx) => {
        if (id.startsWith("p")) await removeProjectNote(ctx, id, "user");
        else {
          removeTaskNote(pi, ctx, id, "user");
          tellModel(`The user withdrew note ${id}. It no longer holds.`);
        }
        return `Removed ${id}.`;
      },
    ],
  ]);

  pi.registerCommand("notes", {
    description: "List, add, search or remove notes",
    getArgumentCompletions: (prefix) =>
      [...actions.keys()].filter((name) => name.startsWith(prefix)).map((name) => ({ value: name, label: name })),
    async handler(args, ctx) {
      const [word = ""] = args.trim().split(/\s/, 1);
      const action = actions.get(word || "list");
      try {
        if (!action) throw new PierError("UNKNOWN_ACTION", `"${word}" is not an action`, { hint: USAGE });
        ctx.ui.notify(plainText(await action(args.trim().slice(word.length).trim(), ctx)));
      } catch (error) {
        reportFault(ctx, error);
      }
    },
  });
}
