import { join } from "node:path";
import type { Diagnostic } from "../../base/diagnostics.ts";
import { statIfPresent } from "../../base/files.ts";
import {
  isJsonObject,
  isStringList,
  type JsonObject,
  type JsonPath,
  locateJson,
  parseJsoncObject,
} from "../../base/jsonc.ts";
import { RESOURCE_KINDS, type ResourceKind, type ResourceLists } from "../../base/settings/types.ts";
import { faultIn, readResourceText } from "../parse/resource-file.ts";
import { severityOf } from "./resource.ts";

/** A JSON file that describes a package, with its text so that faults can be placed. */
export interface Manifest {
  path: string;
  text: string;
  data: JsonObject;
}

/** A fault that leaves a package incomplete. It refuses an install, whatever its type is at start. */
export interface Defect extends Diagnostic {
  /** The kind of resource that is affected, if it is only one. */
  kind?: ResourceKind;
}

/** Undefined if the file is missing, or if it is broken, which adds to `defects`. */
export function readManifest(dir: string, defects: Defect[], name = "package.json"): Manifest | undefined {
  const path = join(dir, name);
  try {
    if (!statIfPresent(path)) return undefined;
    const text = readResourceText(path);
    return { path, text, data: parseJsoncObject(text, path) };
  } catch (error) {
    defects.push({ ...faultIn(path, error), type: "error", hint: "fix the file" });
    return undefined;
  }
}

export function placeIn({ path, text }: Manifest, keys: JsonPath): { path: string; line: number } {
  return { path, line: locateJson(text, keys).line };
}

/** The lists under the `pi` key. Undefined if there are none, which leaves discovery to the conventional folders. */
export function declaredLists(manifest: Manifest | undefined, defects: Defect[]): ResourceLists | undefined {
  const pi = manifest?.data.pi;
  if (!manifest || pi === undefined) return undefined;
  if (!isJsonObject(pi)) {
    const hint = 'write "pi": { "extensions": ["./index.ts"] }';
    defects.push({ type: "error", message: '"pi" must be an object', ...placeIn(manifest, ["pi"]), hint });
    return undefined;
  }
  const lists: ResourceLists = {};
  for (const kind of RESOURCE_KINDS.filter((name) => pi[name] !== undefined)) {
    const list = pi[kind];
    lists[kind] = isStringList(list) ? list : [];
    if (isStringList(list)) continue;
    const message = `"pi.${kind}" must be a list of strings`;
    const hint = `write "${kind}": [${JSON.stringify(typeof list === "string" ? list : `./${kind}`)}]`;
    defects.push({ type: severityOf(kind), kind, message, ...placeIn(manifest, ["pi", kind]), hint });
  }
  return Object.keys(lists).length > 0 ? lists : undefined;
}
