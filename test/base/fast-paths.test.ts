import { relative } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { checksum } from "../../src/base/checksum.ts";
import { relativePath } from "../../src/base/paths.ts";
import { sandbox } from "../support/sandbox.ts";

test("the checksum changes with any byte, and not with alignment", () => {
  const flip = fc.integer({ min: 1, max: 255 });
  const property = fc.property(fc.uint8Array({ minLength: 1, size: "medium" }), fc.nat(), flip, (bytes, at, bits) => {
    const shifted = Uint8Array.of(0, ...bytes).subarray(1);
    expect(checksum(shifted)).toBe(checksum(bytes));
    shifted[at % bytes.length] ^= bits;
    expect(checksum(shifted)).not.toBe(checksum(bytes));
  });
  fc.assert(property, { seed: 3, numRuns: 500 });
});

test("relativePath agrees with path.relative", () => {
  const path = fc
    .array(fc.constantFrom("a", "ab", "..a", ".", "..", ""), { maxLength: 4 })
    .map((parts) => parts.join("/"));
  const property = fc.property(path, path, fc.boolean(), (from, rest, isBelow) => {
    const to = isBelow ? `${from}/${rest}` : `/${rest}`;
    expect(relativePath(from, to)).toBe(relative(from, to));
  });
  fc.assert(property, { seed: 3, numRuns: 2000 });
});

test("output larger than a pipe arrives whole, and a reader that leaves is no error", async () => {
  const box = sandbox();
  const prompts = Array.from({ length: 3000 }, (_, index) => [`kit/prompts/${"p".repeat(99)}${index}.md`, "Text"]);
  box.writeAgent({ ...Object.fromEntries(prompts), "settings.json": { packages: ["./kit"] } });
  expect(JSON.parse((await box.ok(["list", "--json"])).stdout)[0].resources).toHaveLength(3000);
  const { child, done } = box.start(["list", "--json"]);
  child.stdout.destroy();
  expect(await done).toMatchObject({ code: 0, stderr: "" });
});
