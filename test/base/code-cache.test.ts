import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, sandbox } from "../support/sandbox.ts";

function copyOfPier() {
  const box = sandbox();
  const dist = join(box.root, "dist");
  cpSync(join(ROOT, "dist"), dist, { recursive: true, filter: (path) => !/dist.(code-cache|types)$/.test(path) });
  symlinkSync(join(ROOT, "node_modules"), join(box.root, "node_modules"));
  const pi = (...args) =>
    execFileSync(process.execPath, [join(dist, "pi.cjs"), ...args], { env: box.env, encoding: "utf8" });
  const filesIn = (folder) =>
    readdirSync(join(dist, folder), { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name));
  return { pi, filesIn };
}

test("a damaged cache is rebuilt without a word", () => {
  const { pi, filesIn } = copyOfPier();
  const help = pi("list", "--help");
  const files = filesIn("code-cache");
  expect(files).not.toEqual([]);
  const damaged = files.map((file) => readFileSync(file).fill(0xff, 64));
  for (const [index, file] of files.entries()) writeFileSync(file, damaged[index]);
  expect(pi("list", "--help")).toBe(help);
  expect(files.filter((file, index) => readFileSync(file).equals(damaged[index]))).toEqual([]);
});

test("an edit that keeps a chunk's length is not hidden by the cache", () => {
  const { pi, filesIn } = copyOfPier();
  expect(pi("list", "--help")).toContain("Examples:");
  for (const file of filesIn("chunks"))
    writeFileSync(file, readFileSync(file, "utf8").replace("Examples:", "Exemplar:"));
  expect(pi("list", "--help")).toContain("Exemplar:");
});
