import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { PierError, readPackageConfig } from "pier-agent";

export interface Limits {
  maxNoteChars: number;
  /** All the task notes of a branch together. They are sent with every request, so they must stay small. */
  maxTaskChars: number;
  projectNotes: boolean;
}

const DEFAULTS: Limits = { maxNoteChars: 2000, maxTaskChars: 20_000, projectNotes: true };

const SCHEMA = {
  type: "object",
  additionalProperties: false,
  properties: {
    maxNoteChars: { type: "integer", minimum: 1 },
    maxTaskChars: { type: "integer", minimum: 1 },
    projectNotes: { type: "boolean" },
  },
} as const;

export function readLimits(ctx: ExtensionContext): Limits {
  let limits = DEFAULTS;
  for (const { scope, value, errorAt } of readPackageConfig("notes", SCHEMA, ctx)) {
    for (const [key, wanted] of Object.entries(value)) {
      const allowed = limits[key as keyof Limits];
      if (scope === "project" && Number(wanted) > Number(allowed)) {
        throw errorAt(
          [key],
          `cannot loosen the user's ${allowed}`,
          "change it in the user's config/notes.yaml instead",
        );
      }
    }
    limits = { ...limits, ...value };
  }
  return limits;
}

export function checkText(text: string, { maxNoteChars }: Limits): void {
  if (!text.trim()) throw new PierError("EMPTY_NOTE", "the note is empty: give its text");
  if (text.length > maxNoteChars) {
    throw new PierError("NOTE_TOO_LONG", `a note may have ${maxNoteChars} characters, not ${text.length}: shorten it`);
  }
}
