import { loadEntry } from "../../base/bundle.ts";
import { type Document, splitDocument } from "../../base/frontmatter-split.ts";
import { ResourceError } from "./resource-file.ts";
import type * as YamlReader from "./yaml-frontmatter.entry.ts";

/*
 * People write frontmatter as `key: any text`, which YAML rejects (`Use when: asked`) or misreads (`Fix #12`). So the
 * header is cut into fields here, a plain value is taken as typed, and only YAML's richer syntax goes to the parser.
 */

const MAX_HEADER_LENGTH = 64 * 1024;
const FIELD_START = /^(["']?)([\w$][\w.$-]*)\1[ \t]*:(?:\s|$)/;
const UNCLOSED_HEADER = /^\s*---[ \t]*\n[\w-]+:/;
const BLANK_OR_COMMENT = /^\s*(#|$)/;
const SIMPLE_QUOTES = /^(?:"([^"\\]*)"|'([^']*)')$/;
const NESTED_START = /^\s*(-(\s|$)|[\w.-]+:(\s|$))/;

function invalid(reason: string, line: number): ResourceError {
  return new ResourceError(`invalid frontmatter: ${reason}`, line);
}

export interface Field {
  key: string;
  /** Where the key is in the file, counted from 1. */
  line: number;
  /** What follows the colon, then the value's further lines. */
  lines: string[];
}

function cutIntoFields({ header = "", headerLine }: Document): Map<string, Field> {
  if (header.length > MAX_HEADER_LENGTH) throw invalid("it is larger than 64 KB", headerLine);
  const fields = new Map<string, Field>();
  const lines = header.split("\n");
  const margin = /^[ \t]*/.exec(lines.find((text) => !BLANK_OR_COMMENT.test(text)) ?? "")?.[0] ?? "";
  let current: Field | undefined;
  lines.forEach((indented, index) => {
    const text = indented.startsWith(margin) ? indented.slice(margin.length) : indented;
    const line = headerLine + index;
    const [start, , key] = FIELD_START.exec(text) ?? [];
    if (start && key) {
      if (fields.has(key)) throw invalid(`"${key}" is set twice`, line);
      current = { key, line, lines: [text.slice(start.length).trim()] };
      fields.set(key, current);
    } else if (current) current.lines.push(text.startsWith("#") ? "" : text);
    else if (!BLANK_OR_COMMENT.test(text)) throw invalid("expected `key: value`", line);
  });
  return fields;
}

/** The field's value as YAML reads it. */
export function yamlValue({ key, line, lines: [first, ...rest] }: Field): unknown {
  const reader = loadEntry<typeof YamlReader>("yaml-frontmatter");
  try {
    return reader.parseHeader([`${key}: ${first}`, ...rest.map((text) => ` ${text}`)].join("\n"))[key];
  } catch (error) {
    const fault = reader.describeFault(error);
    throw invalid(fault.message, line + Math.min(fault.line - 1, rest.findLastIndex(Boolean) + 1));
  }
}

/** Lines join with a space, and a blank line is a line break. */
function fold(lines: string[]): string {
  const joined = lines.map((text) => text.trim() || "\n").join(" ");
  return joined.replace(/ ?\n ?/g, "\n").trim();
}

const count = (text: string, marks: RegExp): number => text.match(marks)?.length ?? 0;

/** The text of a value that needs no YAML parser, or undefined if it does. */
function plainValue({ lines }: Field): string | undefined {
  const [first = "", ...rest] = lines;
  const content = rest.filter((text) => text.trim());
  if (/^[|>][+-]?$/.test(first)) {
    const indents = new Set(content.map((text) => text.search(/\S/)));
    if (indents.size > 1) return undefined;
    return first.startsWith(">") ? fold(rest) : rest.map((text) => text.trim()).join("\n");
  }
  if (!first && NESTED_START.test(content[0] ?? "")) return undefined;
  const text = fold(lines);
  const quoted = SIMPLE_QUOTES.exec(text);
  if (quoted) return quoted[1] ?? quoted[2];
  if (/^[[{]/.test(text)) return count(text, /[[{]/g) === count(text, /[\]}]/g) ? text : undefined;
  // Quotes that close before the end are part of the sentence: `"Review" runs the checklist`.
  if (/^("[^"\\]*"|'[^']*') +[^\s#]/.test(text)) return text;
  return /^(["']|[|>][\d+-]*(\s|$))/.test(text) ? undefined : text;
}

/** A nested map or list with no quotes or brackets left open is not worth loading the parser to check. */
function isTidyNesting({ lines }: Field): boolean {
  const isTidy = (text: string): boolean =>
    NESTED_START.test(text) && count(text, /"/g) % 2 === 0 && count(text, /[[{]/g) === count(text, /[\]}]/g);
  return !lines[0] && lines.every((text) => BLANK_OR_COMMENT.test(text) || isTidy(text));
}

export interface Frontmatter extends Document {
  fields: Map<string, Field>;
  /** A field as text, whatever type YAML would give it. Undefined if it is absent or empty. */
  text(key: string): string | undefined;
  /** A field that holds a single word, without the comment that may follow it. */
  word(key: string): string | undefined;
}

/** Throws a `ResourceError` for a header that cannot be read even leniently. */
export function readFrontmatter(content: string): Frontmatter {
  const document = splitDocument(content);
  if (document.header === undefined && UNCLOSED_HEADER.test(document.body.slice(0, 200))) {
    throw invalid("there is no closing `---` line", document.headerLine - 1);
  }
  const fields = cutIntoFields(document);
  const texts = new Map<string, string>();
  for (const field of fields.values()) {
    const value = plainValue(field) ?? (isTidyNesting(field) ? undefined : yamlValue(field));
    texts.set(field.key, typeof value === "string" ? value.trim() : fold(field.lines));
  }
  const text = (key: string): string | undefined => texts.get(key) || undefined;
  return { ...document, fields, text, word: (key) => text(key)?.replace(/\s#.*/s, "").trim() };
}

/** Pi's API for extensions: the whole header as strict YAML, which throws if it is not. */
export function parseFrontmatter<Fields extends Record<string, unknown> = Record<string, unknown>>(
  content: string,
): { frontmatter: Fields; body: string } {
  const { header, body } = splitDocument(content);
  const frontmatter = header ? loadEntry<typeof YamlReader>("yaml-frontmatter").parseHeader(header) : {};
  return { frontmatter: frontmatter as Fields, body };
}

export function stripFrontmatter(content: string): string {
  return splitDocument(content).body;
}
