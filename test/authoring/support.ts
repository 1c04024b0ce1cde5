import { expect } from "vitest";
import { sandbox } from "../support/sandbox.ts";

const MANIFEST = { name: "kit", version: "1.0.0", keywords: ["pi-package"] };

/** The findings, each as `severity rule file:line`. */
export async function check(files, manifest = {}, { args = [], prepare = (_box) => {} } = {}) {
  const box = sandbox();
  box.writeProject({ "package.json": { ...MANIFEST, ...manifest }, ...files });
  prepare(box);
  const { code, stdout } = await box.run(["check", "--json", ...args]);
  const { findings } = JSON.parse(stdout);
  for (const { fix } of findings) expect(fix).toBeTruthy();
  return {
    code,
    stdout,
    places: findings.map(({ severity, rule, file, line }) => `${severity} ${rule} ${file}:${line}`),
  };
}
