import type { AgentToolResult, ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { addProjectNote, projectNotes, removeProjectNote } from "./project-notes.ts";
import { describeSearch } from "./search.ts";
import { addTaskNote, removeTaskNote } from "./task-notes.ts";

function reply(text: string): AgentToolResult {
  return { content: [{ type: "text", text }], details: undefined };
}

/** Without this the `guard` package would take these tools for ones that can change anything. */
function answerGuard(data: unknown): void {
  const question = data as { toolName: string; input: { kind?: string; id?: string }; reach?: string };
  if (question.toolName !== "note_add" && question.toolName !== "note_remove") return;
  const { kind, id } = question.input;
  question.reach = kind === "project" || String(id).startsWith("p") ? "granted" : "conversation";
}

export function registerTools(pi: ExtensionAPI): void {
  pi.events.on("guard:reach", answerGuard);
  pi.registerTool({
    name: "note_add",
    label: "Add note",
    description:
      "Keep a short text word for word. A note or a constraint lasts for this conversation, even when older messages " +
      "are summarised. A project note lasts for all later conversations in this project, where note_search finds it.",
    promptSnippet: "Keep a finding or a rule word for word",
    promptGuidelines: [
      "In a long task, save the user's rules and hard-won findings with note_add. Never save a secret",
    ],
    parameters: {
      type: "object",
      required: ["text"],
      properties: { text: { type: "string" }, kind: { type: "string", enum: ["note", "constraint", "project"] } },
    } as const,
    async execute(_id, { text, kind = "note" }, _signal, _onUpdate, ctx) {
      const saved =
        kind === "project"
          ? await addProjectNote(ctx, text, "agent")
          : addTaskNote(pi, ctx, { kind, text, author: "agent" });
      return reply(`Saved as ${saved.id}.`);
    },
  });
  pi.registerTool({
    name: "note_remove",
    label: "Remove note",
    description: "Remove a note of yours that is wrong or no longer matters.",
    parameters: {
      type: "object",
      required: ["id"],
      properties: { id: { type: "string", description: "Such as t2 or p7" } },
    } as const,
    async execute(_id, { id }, _signal, _onUpdate, ctx) {
      if (id.startsWith("p")) await removeProjectNote(ctx, id, "agent");
      else removeTaskNote(pi, ctx, id, "agent");
      return reply(`Removed ${id}.`);
    },
  });
  pi.registerTool({
    name: "note_search",
    label: "Search notes",
    description:
      "Search the notes that earlier conversations left about this project. With no query, gives the newest.",
    promptSnippet: "Search what earlier conversations learned about this project",
    annotations: { readOnlyHint: true },
    parameters: { type: "object", properties: { query: { type: "string", description: "A few key words" } } } as const,
    execute: async (_id, { query = "" }, _signal, _onUpdate, ctx) => reply(describeSearch(projectNotes(ctx), query)),
  });
}
