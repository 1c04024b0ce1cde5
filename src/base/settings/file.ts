import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Diagnostic } from "../diagnostics.ts";
import { PierError } from "../errors.ts";
import { withFileLockSync } from "../file-lock.ts";
import { readTextIfPresent, statIfPresent, writeFileAtomic } from "../files.ts";
import { locateJson, parseJsoncObject } from "../jsonc.ts";
import { updateJsonc } from "../jsonc-edit.ts";
import { CONFIG_DIR_NAME } from "../paths.ts";
import type { Settings } from "./types.ts";
import { upgradeSettings } from "./upgrade.ts";
import { validateSettings } from "./validate.ts";

const BYTE_ORDER_MARK = "\ufeff";
/** Going on without one of these could drop a permission gate, so a fault in it is an error and not a warning. */
const ESSENTIAL_KEYS: unknown[] = ["packages", "extensions"];

export function userSettingsPath(agentDir: string): string {
  return join(agentDir, "settings.json");
}

export function projectSettingsPath(projectRoot: string): string {
  return join(projectRoot, CONFIG_DIR_NAME, "settings.json");
}

/** Throws, with line and column, if the text does not parse or a list of packages or extensions is malformed. */
export function parseSettings(text: string, path: string): { settings: Settings; warnings: Diagnostic[] } {
  const { settings, invalid } = validateSettings(upgradeSettings(parseJsoncObject(text, path)));
  const warnings = invalid.map(({ keys, message }): Diagnostic => {
    const { line, column } = locateJson(text, keys);
    if (!ESSENTIAL_KEYS.includes(keys[0]))
      return { type: "warning", message: `${message}, so it is ignored`, path, line };
    throw new PierError("INVALID_SETTINGS", `${path}:${line}:${column}: ${message}`, {
      detail: "The file was left as it is.",
      hint: "fix that line and try again",
    });
  });
  return { settings, warnings };
}

/** A missing file is empty. A broken one throws, as in `parseSettings`. */
export function readSettingsFile(path: string): Settings {
  return parseSettings(readTextIfPresent(path) ?? "", path).settings;
}

/**
 * The file's text after `edit` has changed the settings in place. Only what changed is rewritten, and a byte-order mark
 * stays. A text that does not parse throws before `edit` runs.
 */
export function editSettingsText(saved: string, path: string, edit: (settings: Settings) => void): string {
  const mark = saved.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "";
  const text = saved.slice(mark.length);
  parseSettings(text, path);
  const settings = parseJsoncObject(text, path);
  edit(settings);
  return mark + updateJsonc(text, settings, path);
}

/** With its byte-order mark, which has to be written back. Undefined for a file that is not there. */
export function readSavedText(path: string): string | undefined {
  return statIfPresent(path)?.isFile() ? readFileSync(path, "utf8") : undefined;
}

/** Reads the file afresh under its lock, so that an edit made by hand or by another process is kept. */
export function editSettingsFile(path: string, edit: (settings: Settings) => void): void {
  withFileLockSync(path, () => {
    const saved = readSavedText(path) ?? "";
    const edited = editSettingsText(saved, path, edit);
    if (edited !== saved) writeFileAtomic(path, edited);
  });
}
