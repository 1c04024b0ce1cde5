import type { Diagnostic } from "../../base/diagnostics.ts";
import type { PackageContents } from "../discover/contents.ts";

export type Rule =
  | "manifest"
  | "not-packed"
  | "skill"
  | "template"
  | "theme"
  | "compile"
  | "load"
  | "event"
  | "host-api"
  | "dependency"
  | "pi-compatibility"
  | "secret";

/** A fault, with its fix in `hint`. An error stops `pi pack` and `pi publish`. */
export interface Finding extends Diagnostic {
  rule: Rule;
}

/** The package under check. */
export interface Subject {
  /** Its folder, with links followed. For a single file, the folder that holds it. */
  root: string;
  contents: PackageContents;
  /** The files that npm would pack, relative to `root`. Undefined where there is nothing for npm to go by. */
  packed?: Set<string>;
}

type Place = Pick<Diagnostic, "path" | "line">;

export function error(rule: Rule, { path, line }: Place, message: string, hint: string): Finding {
  return { type: "error", rule, path, line: line ?? 1, message, hint };
}

export function warning(rule: Rule, place: Place, message: string, hint: string): Finding {
  return { ...error(rule, place, message, hint), type: "warning" };
}

/** A diagnostic from the loader, as a finding. `hint` is used if it has none of its own. */
export function adopt(
  rule: Rule,
  diagnostic: Diagnostic,
  hint: string,
  type: Finding["type"] = diagnostic.type,
): Finding {
  const { path, line = 1, column, message, frame } = diagnostic;
  return { type, rule, path, line, column, message, frame, hint: diagnostic.hint ?? hint };
}
