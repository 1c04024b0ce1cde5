/* The program that `pi test` starts for each test file. Node's own runner reports what the file registers. */
import { test } from "node:test";
import { formatDiagnostic } from "../../base/diagnostics.ts";
import { getAgentDir } from "../../base/paths.ts";
import { diagnose } from "../../loader/modules/diagnose.ts";
import { importEntry } from "../../loader/modules/import-entry.ts";
import { createBatch, createScope } from "../../loader/modules/instances.ts";

async function checkThatItLoads(): Promise<void> {
  const { createTestAgent } = await import("../../sdk/testing/test-agent.ts");
  await (await createTestAgent()).close();
}

export async function main([file]: string[]): Promise<void> {
  if (!file) return test("the package loads and starts", checkThatItLoads);
  try {
    await importEntry(createScope(file, createBatch()), getAgentDir());
  } catch (error) {
    process.stderr.write(`${formatDiagnostic(diagnose(error, file))}\n`, () => process.exit(1));
  }
}
