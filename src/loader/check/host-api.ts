import { readProgram } from "../reading/read-file.ts";
import { lineOf, type Script } from "./scripts.ts";
import { type Finding, warning } from "./subject.ts";

/** Host exports and methods that are not there. An extension that names one loads, and fails only when it is used. */
export function* checkHostApi(script: Script): Generator<Finding> {
  const lacked = new Set<string>();
  const report = (topic: string, name: string): void => {
    if (topic === "unsupported" && !name.endsWith(" event")) lacked.add(name);
  };
  readProgram(script.program, { constants: new Map(), stubs: [], report });
  for (const name of lacked) {
    const place = { path: script.path, line: lineOf(script, name.replace(/^\w+\.| .*/, "")) };
    yield warning("host-api", place, `Pier does not have ${name}`, "docs/extension-api.md lists what it has");
  }
}
