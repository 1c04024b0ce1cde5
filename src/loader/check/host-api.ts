import { positionAt } from "../../base/diagnostics.ts";
import { readText } from "../../base/files.ts";
import { isScript } from "../modules/compiled.ts";
import { readProgram } from "../reading/read-file.ts";
import { parseFile } from "../reading/syntax.ts";
import { type Finding, warning } from "./subject.ts";

function lackedBy(path: string): Set<string> {
  const lacked = new Set<string>();
  const report = (topic: string, name: string): void => {
    if (topic === "unsupported" && !name.endsWith(" event")) lacked.add(name);
  };
  try {
    readProgram(parseFile(path), { constants: new Map(), stubs: [], report });
  } catch {
    // That it does not compile is a finding of its own.
  }
  return lacked;
}

/** Host exports and methods that are not there. An extension that names one loads, and fails only when it is used. */
export function* checkHostApi(ownFiles: string[]): Generator<Finding> {
  for (const path of ownFiles.filter(isScript)) {
    for (const name of lackedBy(path)) {
      const text = readText(path);
      const { line } = positionAt(text, Math.max(0, text.indexOf(name.replace(/^\w+\.| .*/, ""))));
      yield warning(
        "host-api",
        { path, line },
        `Pier does not have ${name}`,
        "docs/extension-api.md lists what it has",
      );
    }
  }
}
