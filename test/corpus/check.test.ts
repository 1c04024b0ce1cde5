import { beforeAll, expect, test } from "vitest";
import { download } from "./downloads.ts";
import packages from "./packages.json" with { type: "json" };
import { machineWith } from "./support.ts";

beforeAll(download);

test.each(packages.map(({ name }) => name))("pi check finds no error in %s", async (name) => {
  const { box } = await machineWith([name]);
  const [{ path }] = JSON.parse((await box.ok(["list", "--json"])).stdout);
  const { findings } = JSON.parse((await box.run(["check", "--json", path])).stdout);
  expect(findings.filter(({ severity, rule }) => severity === "error" || rule === "load")).toEqual([]);
});
