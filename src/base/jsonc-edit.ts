import { isDeepStrictEqual } from "node:util";
import { createScanner, type Node, parseTree } from "jsonc-parser";
import { isJsonObject, type JsonObject, type JsonPath, parseJsoncObject } from "./jsonc.ts";

/*
 * jsonc-parser's own `modify` deletes the comments beside a removed value, and moves a line's closing comment to the
 * value that is inserted after it. So its tree is used to find places, and the three edits are made here.
 */

type Change =
  | { type: "replace"; at: JsonPath; value: unknown }
  | { type: "remove"; at: JsonPath }
  | { type: "insert"; at: JsonPath; value: unknown };

function listChanges(before: unknown[], after: unknown[], at: JsonPath): Change[] {
  const changes: Change[] = [];
  const rest = [...before];
  after.forEach((value, index) => {
    const isWanted = (item: unknown): boolean => after.slice(index).some((later) => isDeepStrictEqual(later, item));
    const found = rest.findIndex((item) => isDeepStrictEqual(item, value));
    if (found >= 0) {
      for (let skipped = 0; skipped < found; skipped++) changes.push({ type: "remove", at: [...at, index] });
      rest.splice(0, found + 1);
    } else if (rest.length > 0 && !isWanted(rest[0]))
      changes.push(...changesBetween(rest.shift(), value, [...at, index]));
    else changes.push({ type: "insert", at: [...at, index], value });
  });
  return [...changes, ...rest.map((): Change => ({ type: "remove", at: [...at, after.length] }))];
}

function changesBetween(before: unknown, after: unknown, at: JsonPath): Change[] {
  if (Array.isArray(before) && Array.isArray(after)) return listChanges(before, after, at);
  if (!isJsonObject(before) || !isJsonObject(after)) {
    return isDeepStrictEqual(before, after) ? [] : [{ type: "replace", at, value: after }];
  }
  return Object.keys({ ...before, ...after }).flatMap((key): Change[] => {
    if (!Object.hasOwn(after, key)) return [{ type: "remove", at: [...at, key] }];
    if (!Object.hasOwn(before, key)) return [{ type: "insert", at: [...at, key], value: after[key] }];
    return changesBetween(before[key], after[key], [...at, key]);
  });
}

const endOf = (node: Node): number => node.offset + node.length;
const splice = (text: string, from: number, to: number, inserted = ""): string =>
  text.slice(0, from) + inserted + text.slice(to);
const lineStart = (text: string, offset: number): number => text.lastIndexOf("\n", offset - 1) + 1;
const indentAt = (text: string, offset: number): string =>
  /^[ \t]*/.exec(text.slice(lineStart(text, offset)))?.[0] ?? "";
const lineEnding = (text: string): string => (text.includes("\r\n") ? "\r\n" : "\n");

/** A list's item or an object's property. Of a repeated key the last counts, as it does when reading. */
function member(parent: Node, key: string | number | undefined): Node | undefined {
  if (typeof key === "number") return parent.children?.[key];
  return parent.children?.findLast((property) => property.children?.[0]?.value === key);
}

const memberValue = (node: Node): Node => (node.type === "property" ? (node.children?.[1] as Node) : node);

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

function indentUnit(text: string): string {
  return /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
}

function render(text: string, value: unknown, indent: string): string {
  return JSON.stringify(value, null, indentUnit(text)).replaceAll("\n", lineEnding(text) + indent);
}

function remove(text: string, parent: Node, node: Node): string {
  const comma = commaAfter(text, node);
  const previous = parent.children?.[parent.children.indexOf(node) - 1];
  let edited = splice(comma === undefined ? text : splice(text, comma, comma + 1), node.offset, endOf(node));
  const start = lineStart(edited, node.offset);
  const blankLine = /^[ \t]*\r?\n/.exec(edited.slice(start))?.[0];
  if (blankLine) edited = splice(edited, start, start + blankLine.length);
  const spareComma = comma === undefined && previous ? commaAfter(text, previous) : undefined;
  return spareComma === undefined ? edited : splice(edited, spareComma, spareComma + 1);
}

function insert(text: string, parent: Node, key: string | number, value: unknown): string {
  const last = parent.children?.at(-1);
  const next = typeof key === "number" ? member(parent, key) : undefined;
  const outer = indentAt(text, parent.offset);
  const isInline = last !== undefined && lineStart(text, last.offset) <= parent.offset;
  const indent = last && !isInline ? indentAt(text, last.offset) : outer + indentUnit(text);
  const label = typeof key === "string" ? `${JSON.stringify(key)}: ` : "";
  const entry = label + (isInline ? JSON.stringify(value) : render(text, value, indent));
  const gap = isInline ? " " : lineEnding(text) + indent;
  if (next) return splice(text, next.offset, next.offset, `${entry},${gap}`);
  const hasTrailingComma = last !== undefined && commaAfter(text, last) !== undefined;
  if (isInline) return splice(text, endOf(last), endOf(last), `,${gap}${entry}`);
  const close = endOf(parent) - 1;
  const contentEnd = text.slice(0, close).trimEnd().length;
  const tail = (hasTrailingComma ? "," : "") + lineEnding(text) + outer;
  const edited = splice(text, contentEnd, close, gap + entry + tail);
  return last && !hasTrailingComma ? splice(edited, endOf(last), endOf(last), ",") : edited;
}

function apply(text: string, change: Change): string {
  const key = change.at.at(-1) as string | number;
  let parent = parseTree(text, [], { allowTrailingComma: true }) as Node;
  for (const step of change.at.slice(0, -1)) parent = memberValue(member(parent, step) as Node);
  if (change.type === "insert") return insert(text, parent, key, change.value);
  const node = member(parent, key);
  if (!node) return text;
  if (change.type === "remove") {
    const edited = remove(text, parent, node);
    return typeof key === "string" ? apply(edited, change) : edited;
  }
  const old = memberValue(node);
  return splice(text, old.offset, endOf(old), render(text, change.value, indentAt(text, old.offset)));
}

/** `text` changed as little as it takes to hold `wanted`. Comments, order, indentation and line endings stay. */
export function updateJsonc(text: string, wanted: JsonObject, path: string): string {
  const changes = changesBetween(parseJsoncObject(text, path), JSON.parse(JSON.stringify(wanted)), []);
  if (changes.length === 0) return text;
  const lead = text.trim() ? text.trimEnd() + lineEnding(text) : "";
  return changes.reduce(apply, parseTree(text) ? text : `${lead}{}${lineEnding(text)}`);
}
