import type { JsonObject } from "../../base/jsonc.ts";
import { type Frontmatter, yamlValue } from "../parse/frontmatter.ts";
import { describeFault, parseHeader } from "../parse/yaml-frontmatter.entry.ts";
import { type Finding, warning } from "./subject.ts";

const TEXT_KEYS = ["name", "description", "argument-hint"];

const squeeze = (text: string): string => text.replace(/\s+/g, " ").trim();

function readStrictly({ header = "", headerLine }: Frontmatter): { values: JsonObject } | { line: number } {
  try {
    return { values: parseHeader(header) };
  } catch (fault) {
    return { line: headerLine + describeFault(fault).line - 1 };
  }
}

/** Reads each field as strict YAML, as Pi does, and reports where that differs from Pier's lenient reading. */
export function* compareWithYaml(path: string, frontmatter: Frontmatter): Generator<Finding, JsonObject> {
  const values: JsonObject = {};
  const strict = readStrictly(frontmatter);
  let isExplained = false;
  if (frontmatter.headerLine > 2) {
    yield warning(
      "pi-compatibility",
      { path },
      "Pi would not see frontmatter that follows a blank line",
      "begin the file with `---`",
    );
  }
  for (const field of frontmatter.fields.values()) {
    const { key, line } = field;
    const lenient = (key === "name" ? frontmatter.word(key) : frontmatter.text(key)) ?? "";
    const hint = `put the value in quotes: ${key}: ${lenient.length < 60 ? JSON.stringify(lenient) : '"…"'}`;
    try {
      const value = "values" in strict ? strict.values[key] : yamlValue(field);
      values[key] = value;
      if (!TEXT_KEYS.includes(key) || (typeof value === "string" ? squeeze(value) === squeeze(lenient) : !lenient))
        continue;
      const reading = typeof value === "string" ? `"${squeeze(value).slice(0, 60)}"` : "something other than text";
      yield warning("pi-compatibility", { path, line }, `Pi would read "${key}" as ${reading}`, hint);
    } catch {
      isExplained = true;
      yield warning("pi-compatibility", { path, line }, `"${key}" is not valid YAML, so Pi would drop this file`, hint);
    }
  }
  if ("line" in strict && !isExplained) {
    const message = "the frontmatter is not valid YAML, so Pi would drop this file";
    yield warning("pi-compatibility", { path, line: strict.line }, message, "indent each line that continues a value");
  }
  return values;
}
