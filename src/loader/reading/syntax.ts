import { type AnyNode, type Program, parse } from "acorn";
import { transformSync } from "oxc-transform";
import { readText } from "../../base/files.ts";

/** What a name was declared to be. Scopes are ignored, so a name declared twice in one file is unknown. */
export type Constants = Map<string, AnyNode | undefined>;

export type Lookup = Pick<Constants, "get">;

const MAX_HOPS = 8;

/** The syntax tree of a file without its types, so that an import used only as a type is gone too. */
export function parseFile(path: string): Program {
  const { code, errors } = transformSync(path, readText(path), { target: "es2022", decorator: { legacy: true } });
  if (!code && errors[0]) throw new SyntaxError(errors[0].message);
  return parse(code, {
    ecmaVersion: "latest",
    allowImportExportEverywhere: true,
    allowAwaitOutsideFunction: true,
    allowReturnOutsideFunction: true,
  });
}

/** The last name of `a`, `a.b` or `a["b"]`, or the value of a string. */
export function nameOf(node: AnyNode | null | undefined): string | undefined {
  if (node?.type === "Identifier" || node?.type === "PrivateIdentifier") return node.name;
  if (node?.type === "Literal") return typeof node.value === "string" ? node.value : undefined;
  if (node?.type !== "MemberExpression" || (node.computed && node.property.type !== "Literal")) return undefined;
  return nameOf(node.property);
}

export function propertyOf(node: AnyNode | undefined, name: string): AnyNode | undefined {
  if (node?.type !== "ObjectExpression") return undefined;
  const found = node.properties.findLast((property) => property.type === "Property" && nameOf(property.key) === name);
  return found?.type === "Property" ? found.value : undefined;
}

/** Follows constants, their properties and wrappers such as `defineTool(x)` to the expression behind them. */
export function follow(node: AnyNode | undefined, constants: Lookup, hops = MAX_HOPS): AnyNode | undefined {
  if (!node || hops === 0) return undefined;
  if (node.type === "Identifier") return follow(constants.get(node.name), constants, hops - 1);
  if (node.type === "MemberExpression") {
    return follow(propertyOf(follow(node.object, constants, hops - 1), nameOf(node) ?? ""), constants, hops - 1);
  }
  const isWrapper = node.type === "CallExpression" && ["defineTool", "freeze"].includes(nameOf(node.callee) ?? "");
  return isWrapper ? follow(node.arguments[0], constants, hops - 1) : node;
}

/** The string that an expression stands for, if that can be told without running anything. */
export function stringOf(expression: AnyNode | undefined, constants: Lookup): string | undefined {
  const node = follow(expression, constants);
  if (node?.type === "Literal") return nameOf(node);
  return node?.type === "TemplateLiteral" && node.quasis.length === 1
    ? (node.quasis[0]?.value.cooked ?? undefined)
    : undefined;
}
