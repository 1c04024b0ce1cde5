/* The host API that Pier has and Pi lacks, as docs/extension-api.md marks it. */
import { simple } from "acorn-walk";
import { hostModuleName } from "../modules/host-names.ts";
import { nameOf } from "../reading/syntax.ts";
import { lineOf, type Script } from "./scripts.ts";
import { type Finding, warning } from "./subject.ts";

const METHODS = {
  pi: ["unregisterTool", "getExtensions"],
  ctx: ["getSystemPromptTrace", "previewSystemPrompt", "setExitCode"],
};
const EVENTS = ["request_failed"];
/** Pier supplies every part of the host's libraries, and Pi only their roots and these. */
const PARTS_IN_PI = /^[\w-]+$|^typebox\/(value|compile)$|^pi-ai\/(compat|models|oauth|providers\/all)$/;

function isPierOnlyModule(specifier: string): boolean {
  const name = hostModuleName(specifier);
  return name !== undefined && (specifier.startsWith("pier-agent") || !PARTS_IN_PI.test(name));
}

/** As in `if (ctx.setExitCode)`. */
function isTestedFor({ text }: Script, method: string): boolean {
  return new RegExp(String.raw`\b${method}\b(?!\()`).test(text);
}

/** An `import()` and a call with `?.` are taken to be ready for its absence. */
function findIn(script: Script): Finding[] {
  const findings: Finding[] = [];
  const report = (name: string, consequence: string, hint: string): void => {
    const place = { path: script.path, line: lineOf(script, `${name}"`, `.${name}(`, name) };
    findings.push(warning("pi-compatibility", place, `only Pier has ${name}, so ${consequence} in Pi`, hint));
  };
  simple(script.program, {
    ImportDeclaration({ source }) {
      const specifier = nameOf(source) ?? "";
      if (isPierOnlyModule(specifier))
        report(specifier, "this would not load", "to support Pi too, import from the root of one of its packages");
    },
    CallExpression({ callee, optional, arguments: [first] }) {
      if (callee.type !== "MemberExpression" || optional) return;
      const [receiver, method = "", event = ""] = [callee.object, callee, first].map(nameOf);
      if (method === "on" && EVENTS.includes(event))
        report(event, "this handler would never run", "make sure that it works without");
      else if (
        (receiver === "pi" || receiver === "ctx") &&
        METHODS[receiver].includes(method) &&
        !isTestedFor(script, method)
      )
        report(method, "this call would fail", "to support Pi too, call it with `?.()`");
    },
  });
  return findings;
}

/** Each name is reported once, at the first file that has it. */
export function checkPierOnly(scripts: Script[]): Finding[] {
  const findings = scripts.flatMap(findIn).reverse();
  return [...new Map(findings.map((finding) => [finding.message, finding])).values()];
}
