import matter from "gray-matter";
import { parse, YAMLParseError } from "yaml";
import { errorMessage } from "../../base/errors.ts";
import { isJsonObject, type JsonObject } from "../../base/jsonc.ts";

/** YAML 1.2, as in Pi, in place of gray-matter's own engine, which turns `2024-01-01` into a Date. */
const OPTIONS = { engines: { yaml: (text: string) => parse(text, { logLevel: "error" }) } };

/** The fence is written here, so a file cannot select gray-matter's JavaScript engine with `---js`. */
export function parseHeader(header: string): JsonObject {
  const { data } = matter(`---\n${header}\n---\n`, OPTIONS);
  return isJsonObject(data) ? data : {};
}

/** What `parseHeader` threw, with its line in the header. */
export function describeFault(error: unknown): { message: string; line: number } {
  const message = errorMessage(error).replace(/ at line \d+, column \d+:.*/s, "");
  // gray-matter hands the parser the line break that ends the opening fence.
  const line = error instanceof YAMLParseError ? (error.linePos?.[0].line ?? 2) - 1 : 1;
  return { message, line: Math.max(line, 1) };
}
