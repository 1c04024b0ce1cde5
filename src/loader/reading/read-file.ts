import type { AnyNode, CallExpression, Program } from "acorn";
import { full } from "acorn-walk";
import { UNSUPPORTED_METHODS } from "../../core/extensions/api.ts";
import { EVENT_NAMES, RETIRED_EVENTS, UNSUPPORTED_EVENTS } from "../../core/extensions/known-events.ts";
import type { Capability, REGISTRATIONS } from "../../registry/find/types.ts";
import { hostNamespace } from "../modules/host.ts";
import { hostModuleName } from "../modules/host-names.ts";
import { MODULE_SIGNS, NAME_SIGNS } from "./signs.ts";
import { follow, type Lookup, nameOf, propertyOf, stringOf } from "./syntax.ts";

export type Topic = (typeof REGISTRATIONS)[number] | Capability | "unsupported";

/** A file being read: what its names stand for, and where findings go. */
interface Reader {
  constants: Lookup;
  /** Exports of the host that exist only to throw. */
  stubs: readonly string[];
  report(topic: Topic, finding: string): void;
}

export const COMPUTED = "(named at run time)";

const REGISTERS = new Map<string, Topic>([
  ["registerCommand", "commands"],
  ["registerFlag", "flags"],
  ["registerProvider", "providers"],
]);
const UNSUPPORTED_ON_MODEL_REGISTRY = ["classify", "generateImages"];

function readImport({ report, stubs }: Reader, specifier: string, names: string[] = []): void {
  const module = specifier.replace(/^node:/, "").split("/")[0] ?? "";
  const use = MODULE_SIGNS.get(module);
  if (use) report(use, module);
  const host = hostModuleName(specifier);
  if (!host) return;
  const namespace = hostNamespace(host);
  if (!namespace) report("unsupported", specifier);
  for (const name of names) {
    if (namespace && (!(name in namespace) || stubs.includes(name))) report("unsupported", `${name} (${host})`);
    const reach = NAME_SIGNS.get(name);
    if (reach) report(reach, name);
  }
}

function readEvent({ report }: Reader, event = ""): void {
  if ([...UNSUPPORTED_EVENTS, ...RETIRED_EVENTS].includes(event)) report("unsupported", `the ${event} event`);
  else if ((EVENT_NAMES as readonly string[]).includes(event)) report("events", event);
}

function readCall(reader: Reader, { callee, arguments: [first] }: Pick<CallExpression, "callee" | "arguments">): void {
  const { constants, report } = reader;
  const method = nameOf(callee) ?? "";
  const receiver = callee.type === "MemberExpression" ? (nameOf(callee.object) ?? "?") : undefined;
  const text = stringOf(first, constants);
  const registered = REGISTERS.get(method);
  const use = !receiver || receiver === "globalThis" ? NAME_SIGNS.get(method) : undefined;
  if (registered) report(registered, text ?? COMPUTED);
  else if (use) report(use, method);
  else if (method === "registerTool")
    report("tools", stringOf(propertyOf(follow(first, constants), "name"), constants) ?? COMPUTED);
  else if (method === "on" && receiver !== "events") readEvent(reader, text);
  else if (method === "exec" && /^(pi|api)$/i.test(receiver ?? "")) report("processes", "pi.exec");
  else if (/^(\w*require|getBuiltinModule)$/i.test(method) && text) readImport(reader, text);
  else if (UNSUPPORTED_METHODS.includes(method)) report("unsupported", `pi.${method}`);
  else if (receiver === "modelRegistry" && UNSUPPORTED_ON_MODEL_REGISTRY.includes(method)) {
    report("unsupported", `modelRegistry.${method}`);
  }
}

function readNode(reader: Reader, node: AnyNode): void {
  const { constants, report } = reader;
  switch (node.type) {
    case "CallExpression":
    case "NewExpression":
      readCall(reader, node);
      break;
    case "ImportDeclaration":
    case "ExportNamedDeclaration":
    case "ExportAllDeclaration":
    case "ImportExpression": {
      const specifier = stringOf(node.source ?? undefined, constants);
      const names = ("specifiers" in node ? node.specifiers : []).flatMap((named) => {
        if (named.type === "ExportSpecifier") return nameOf(named.local) ?? [];
        return named.type === "ImportSpecifier" ? (nameOf(named.imported) ?? []) : [];
      });
      if (specifier) readImport(reader, specifier, names);
      else if (node.source) report("generatedCode", "import() of a computed path");
      break;
    }
    case "MemberExpression":
      if (nameOf(node) === "env" && nameOf(node.object) === "process") report("environment", "process.env");
      break;
    case "ObjectExpression": {
      // A tool is often built in one place and registered in another.
      const name = propertyOf(node, "execute") && propertyOf(node, "parameters") && propertyOf(node, "name");
      const tool = name && stringOf(name, constants);
      if (tool) report("tools", tool);
    }
  }
}

export function readProgram(program: Program, reader: Reader): void {
  full(program, (node) => readNode(reader, node as AnyNode));
}
