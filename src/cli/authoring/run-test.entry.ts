/* The program that `pi test` starts for each test file. Node's own runner reports what the file registers. */
import { formatDiagnostic } from "../../base/diagnostics.ts";
import { formatError } from "../../base/errors.ts";
import { getAgentDir } from "../../base/paths.ts";
import { diagnose } from "../../loader/modules/diagnose.ts";
import { importEntry } from "../../loader/modules/import-entry.ts";
import { createBatch, createScope } from "../../loader/modules/instances.ts";

async function checkThatItLoads(): Promise<void> {
  const { createTestAgent } = await import("../../sdk/testing/test-agent.ts");
  try {
    await (await createTestAgent()).close();
    process.stdout.write("✔ the package loads and starts\n", () => process.exit());
  } catch (error) {
    process.stderr.write(`${formatError(error)}\n`, () => process.exit(1));
  }
}

export async function main([file]: string[]): Promise<void> {
  if (!file) return checkThatItLoads();
  try {
    await importEntry(createScope(file, createBatch()), getAgentDir());
  } catch (error) {
    process.stderr.write(`${formatDiagnostic(diagnose(error, file))}\n`, () => process.exit(1));
  }
}
