/* The program that `pi test` starts for each test file. Node's own runner reports what the file registers. */
import { describe } from "node:test";
import { type Diagnostic, formatDiagnostic } from "../../base/diagnostics.ts";
import { formatError } from "../../base/errors.ts";
import { readText } from "../../base/files.ts";
import { getAgentDir } from "../../base/paths.ts";
import { diagnose } from "../../loader/modules/diagnose.ts";
import { importEntry } from "../../loader/modules/import-entry.ts";
import { createBatch, createScope } from "../../loader/modules/instances.ts";

const IMPORTS_VITEST = /from ["']vitest["']/;
const FOR_VITEST: Diagnostic = {
  type: "error",
  message: "this test is written for vitest",
  hint: "run it with `npx vitest`, or import from node:test",
};

/** Extensions may have left timers behind, so the process does not end by itself. */
function exitWith(code: number, message: string): Promise<never> {
  return new Promise(() => (code ? process.stderr : process.stdout).write(`${message}\n`, () => process.exit(code)));
}

async function checkThatItLoads(): Promise<void> {
  const { createTestAgent } = await import("../../sdk/testing/test-agent.ts");
  try {
    await (await createTestAgent()).close();
    await exitWith(0, "✔ the package loads and starts");
  } catch (error) {
    await exitWith(1, formatError(error));
  }
}

async function declareTests(file: string): Promise<void> {
  try {
    await importEntry(createScope(file, createBatch()), getAgentDir());
  } catch (error) {
    await exitWith(
      1,
      formatDiagnostic(IMPORTS_VITEST.test(readText(file)) ? { ...FOR_VITEST, path: file } : diagnose(error, file)),
    );
  }
}

export async function main([file, name = ""]: string[]): Promise<void> {
  // In a suite, no test starts before the file has run to its end. Otherwise the forced exit could come at a top-level
  // `await`, and pass over the tests below it.
  await (file ? describe(name, () => declareTests(file)) : checkThatItLoads());
}
