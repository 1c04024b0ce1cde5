import type { AnyNode, Program } from "acorn";
import { full } from "acorn-walk";
import { realPath } from "../../base/files.ts";
import { isInside } from "../../base/paths.ts";
import { plainLine } from "../../base/plain-text.ts";
import { CAPABILITIES, REGISTRATIONS, type Reading } from "../../registry/find/types.ts";
import { posixRelative } from "../discover/folder.ts";
import { isScript } from "../modules/compiled.ts";
import { listImportedFiles } from "../modules/graph.ts";
import { COMPUTED, readProgram, type Topic } from "./read-file.ts";
import { type Constants, nameOf, parseFile } from "./syntax.ts";

function declare(constants: Constants, name: string | undefined, value: AnyNode | null | undefined): void {
  if (name) constants.set(name, constants.has(name) ? undefined : (value ?? undefined));
}

/** The file's own names. What it exports is added to `exported`, which stands in for following imports. */
function findConstants(program: Program, exported: Constants): Constants {
  const constants: Constants = new Map();
  full(program, (visited) => {
    const node = visited as AnyNode;
    if (node.type === "VariableDeclarator") declare(constants, nameOf(node.id), node.init);
    if ("params" in node) for (const parameter of node.params) declare(constants, nameOf(parameter), undefined);
    if (node.type !== "ExportNamedDeclaration" || node.declaration?.type !== "VariableDeclaration") return;
    for (const { id, init } of node.declaration.declarations) declare(exported, nameOf(id), init);
  });
  return constants;
}

/** Reads extensions, and the files of their package that they import. `stubs` are exports that Pier lacks. */
export function readExtensions(
  entries: string[],
  baseDir: string,
  agentDir: string,
  stubs: readonly string[],
): Reading {
  const root = realPath(baseDir);
  const paths = new Set(entries.flatMap((entry) => listImportedFiles(entry, agentDir)));
  const exported: Constants = new Map();
  const unread: string[] = [];
  const files = [...paths].filter(isScript).flatMap((path) => {
    try {
      if (!isInside(root, path)) throw new Error("outside the package");
      const program = parseFile(path);
      return { program, own: findConstants(program, exported) };
    } catch {
      unread.push(plainLine(posixRelative(root, path)));
      return [];
    }
  });
  const findings = new Map<Topic, Set<string>>();
  const report = (topic: Topic, finding: string): void => {
    findings.set(topic, (findings.get(topic) ?? new Set()).add(plainLine(finding)));
  };
  for (const { program, own } of files) {
    const constants = { get: (name: string) => (own.has(name) ? own : exported).get(name) };
    readProgram(program, { constants, stubs, report });
  }
  const listed = (topic: Topic): string[] =>
    [...(findings.get(topic) ?? [])].sort().sort((a, b) => Number(a === COMPUTED) - Number(b === COMPUTED));
  const byTopic = <Key extends Topic>(topics: readonly Key[]): Record<Key, string[]> =>
    Object.fromEntries(topics.map((topic) => [topic, listed(topic)])) as Record<Key, string[]>;
  return {
    ...byTopic([...REGISTRATIONS, "unsupported"]),
    uses: byTopic(CAPABILITIES),
    filesRead: files.length,
    unread,
  };
}
