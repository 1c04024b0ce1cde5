import { PierError } from "./errors.ts";
import { readTextIfPresent } from "./files.ts";

export interface StoredFormat<Data> {
  /** The newest that the caller can read. */
  version: number;
  isWhole(data: Data): boolean;
  /** What to do about a damaged file. */
  hint: string;
}

/** Reads a package's own state: a JSON object with a `version`. Undefined when there is no such file. */
export function readVersionedJson<Data extends { version: number }>(
  path: string,
  { version, isWhole, hint }: StoredFormat<Data>,
): Data | undefined {
  const text = readTextIfPresent(path);
  if (text === undefined) return undefined;
  const damaged = new PierError("DAMAGED_FILE", `${path} is damaged and was left as it is`, { hint });
  let data: Data | null;
  try {
    data = JSON.parse(text);
  } catch {
    throw damaged;
  }
  if (data && data.version > version) {
    throw new PierError("NEWER_FORMAT", `${path} has version ${data.version}`, {
      hint: "update the package that wrote it",
    });
  }
  if (!data || !isWhole(data)) throw damaged;
  return data;
}
