/* Registries and manifests are written by anyone, so each field is taken only if it has the right type. */
import { isJsonObject, type JsonObject } from "../../base/jsonc.ts";
import { plainLine } from "../../base/plain-text.ts";

const MAX_TEXT_LENGTH = 500;

export function objectOf(value: unknown): JsonObject {
  return isJsonObject(value) ? value : {};
}

export function lineOf(value: unknown): string | undefined {
  return (typeof value === "string" && plainLine(value.slice(0, MAX_TEXT_LENGTH))) || undefined;
}

export function dateOf(value: unknown): string | undefined {
  const time = typeof value === "string" ? Date.parse(value) : Number.NaN;
  return Number.isNaN(time) ? undefined : new Date(time).toISOString();
}

/** npm also accepts keywords as one string. */
export function keywordsOf(value: unknown): string[] {
  const words: unknown = typeof value === "string" ? value.split(/[,\s]+/) : value;
  return Array.isArray(words) ? words.flatMap((word) => lineOf(word) ?? []) : [];
}

/** A person is a name, or an object with a `username` or a `name`. An address after the name is left out. */
export function personOf(value: unknown): string | undefined {
  return lineOf(lineOf(objectOf(value).username ?? objectOf(value).name ?? value)?.replace(/[<(].*/, ""));
}

export function textRecordOf(value: unknown): Record<string, string> {
  return Object.fromEntries(
    Object.entries(objectOf(value)).filter((entry): entry is [string, string] => typeof entry[1] === "string"),
  );
}
