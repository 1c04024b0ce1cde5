import { rmSync } from "node:fs";
import { join } from "node:path";
import { type Sandbox, sandbox } from "../support/sandbox.ts";

/** The default export of an extension whose `/report` command saves the value of `expression`. */
export const reporting = (expression: string) => `
export default (pi) => pi.registerCommand("report", {
  handler: async () => process.getBuiltinModule("fs").writeFileSync("report.json", JSON.stringify(${expression})),
});`;

export async function report(box: Sandbox, args = ["-e", "./ext/index.ts"], options = {}) {
  rmSync(join(box.project, "report.json"), { force: true });
  const { stderr } = await box.ok([...args, "--no-session", "-p", "/report"], options);
  if (stderr) throw new Error(`unexpected output: ${stderr}`);
  return box.readJson("report.json");
}

/** Runs `ext/index.ts` twice, compiled afresh and then from the cache, and returns what both runs report. */
export async function reportOf(files: Record<string, unknown>) {
  const box = sandbox();
  box.writeProject(files);
  const [cold, warm] = [await report(box), await report(box)];
  if (JSON.stringify(cold) !== JSON.stringify(warm))
    throw new Error(`cold and warm differ: ${JSON.stringify([cold, warm])}`);
  return cold;
}
