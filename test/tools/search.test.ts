import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { toolsIn } from "./support.ts";

const REPOSITORY = {
  ".git/config": "needle",
  ".gitignore": "\ufeffbuild/\r\n*.log\r\n/src/generated.ts\r\n",
  ".hidden.ts": "needle",
  "build/out.ts": "needle",
  "data.bin": Buffer.from("needle\0"),
  "src/.gitignore": "!keep.log",
  "src/a.ts": "one\r\nNeedle\r\nthree\r\nneedle\r\nfive\r\nsix\r\n",
  "src/drop.log": "needle",
  "src/generated.ts": "needle",
  "src/keep.log": "needle",
};

test("find and grep skip what git ignores, at the root and below it", async () => {
  const { text, project } = toolsIn(REPOSITORY);
  symlinkSync(".", join(project, "src/loop"));
  expect(await text("find", { pattern: "*.{ts,log}" })).toBe(".hidden.ts\nsrc/a.ts\nsrc/keep.log");
  expect(await text("find", { pattern: "*.{ts,log}", path: "src" })).toBe("a.ts\nkeep.log");
  expect(await text("find", { pattern: "src/**/*.ts" })).toBe("src/a.ts");
  expect(await text("find", { pattern: "*", path: "build" })).toBe("out.ts");
  expect(await text("grep", { pattern: "^needle$" })).toBe(
    ".hidden.ts:1: needle\nsrc/a.ts:4: needle\nsrc/keep.log:1: needle",
  );
});

test("grep gives context once, and honours case, globs and literal text", async () => {
  const { text } = toolsIn({ ...REPOSITORY, "f.txt": "a.b(\naxb(" });
  expect(await text("grep", { pattern: "needle", glob: "a.*", ignoreCase: true, context: 1, path: "src" })).toBe(
    "a.ts-1- one\na.ts:2: Needle\na.ts-3- three\na.ts:4: needle\na.ts-5- five",
  );
  expect(await text("grep", { pattern: "a.b(", literal: true, path: "f.txt" })).toBe("f.txt:1: a.b(");
  expect(await text("grep", { pattern: "^[[:alpha:]][[:punct:][:space:]]b" })).toBe("f.txt:1: a.b(");
  await expect(text("grep", { pattern: "a.b(" })).rejects.toThrow("set literal");
});

test("grep finds lines in files of any size, and never across two lines", async () => {
  const filler = (megabytes) => "nothing here\n".repeat(megabytes * 80_000);
  const { text } = toolsIn({
    a: `${filler(1.5)}end é`,
    b: `${filler(5)}end\té`,
    c: `${filler(5)}end é\0`,
    d: `${"\n".repeat(200_000)}end\né\nend\\s`,
  });
  expect(await text("grep", { pattern: "\\s*end\\s+é" })).toBe("a:120001: end é\nb:400001: end\té");
  expect(await text("grep", { pattern: "end\\s", literal: true })).toBe("d:200003: end\\s");
});

test("a limit is reported only when something was left out", async () => {
  const { call } = toolsIn({ a: "x", b: "x", c: "x" });
  for (const [name, key] of [
    ["grep", "matchLimitReached"],
    ["find", "resultLimitReached"],
    ["ls", "entryLimitReached"],
  ]) {
    const pattern = name === "grep" ? "x" : "*";
    expect((await call(name, { pattern, limit: 3 })).details).toBeUndefined();
    const { details, content } = await call(name, { pattern, limit: 2 });
    expect(details[key]).toBe(2);
    expect(content[0].text).toMatch(/^a.*\nb.*\n\n\[There are more/);
  }
});

test("a pattern that backtracks without end is stopped", async () => {
  await expect(toolsIn({ f: `${"a".repeat(60)}!` }).call("grep", { pattern: "^(a+)+$" })).rejects.toThrow(
    "takes too long",
  );
});

test("ls marks folders and keeps broken links", async () => {
  const { text, project } = toolsIn({ "B/x": "", a: "", ".env": "" });
  symlinkSync("nowhere", join(project, "c"));
  expect(await text("ls", {})).toBe(".env\na\nB/\nc");
  await expect(text("ls", { path: "a" })).rejects.toThrow("not a folder");
});
