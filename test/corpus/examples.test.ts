import { readdirSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { download, installDependenciesOfExample, PI_EXAMPLES } from "./downloads.ts";
import { machineWith } from "./support.ts";

beforeAll(download);

test("at least 95% of Pi's example extensions load", { timeout: 600_000 }, async () => {
  const examples = readdirSync(PI_EXAMPLES).filter((name) => name !== "README.md");
  const { box } = await machineWith([]);
  box.writeAgent({ "extensions/idle.ts": `export default (pi) => pi.registerCommand("idle", { handler() {} })` });
  const failures = [];
  for (const name of examples) {
    installDependenciesOfExample(name);
    const { code, stderr } = await box.run(["--no-session", "-e", join(PI_EXAMPLES, name), "-p", "/idle"]);
    if (code !== 0) failures.push(`${name}: ${stderr.split("\n")[0]}`);
  }
  console.info(`${examples.length - failures.length} of ${examples.length} load\n${failures.join("\n")}`);
  expect(examples.length).toBeGreaterThan(70);
  expect(failures.length / examples.length).toBeLessThanOrEqual(0.05);
});
