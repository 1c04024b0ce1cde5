import { execFileSync } from "node:child_process";
import { chmodSync, linkSync, lstatSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { applyPatch, createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { applyEdits } from "../../src/core/tools/files/apply-edits.ts";
import { generateDiffString, generateUnifiedPatch } from "../../src/core/tools/files/diff.ts";
import { truncateHead, truncateTail } from "../../src/core/tools/truncate.ts";
import { toolsIn } from "./support.ts";

const numbered = (count, width = 0) =>
  Array.from({ length: count }, (_, index) => `${`l${index + 1}`.padEnd(width, "é")}\n`).join("");

describe("read", () => {
  test("gives a range, and says where to go on", async () => {
    const { text } = toolsIn({ f: numbered(30), empty: "" });
    expect(await text("read", { path: "f" })).toBe(numbered(30));
    expect(await text("read", { path: "@f", offset: 3, limit: 2 })).toBe(
      "l3\nl4\n\n[Lines 3-4 of 30. Continue with offset=5.]",
    );
    expect(await text("read", { path: "f", offset: 29, limit: 9 })).toBe("l29\nl30\n");
    expect(await text("read", { path: "empty" })).toContain("empty");
    await expect(text("read", { path: "f", offset: 31 })).rejects.toThrow("has 30 lines");
  });

  test.each([
    [5000, 0],
    [4000, 200],
  ])("following the offsets gives all of %i lines exactly once", async (count, width) => {
    const { text } = toolsIn({ f: numbered(count, width) });
    let whole = "";
    for (let offset = 1; offset; ) {
      const page = await text("read", { path: "f", offset });
      expect(Buffer.byteLength(page)).toBeLessThan(51_300);
      offset = Number(/offset=(\d+)/.exec(page)?.[1]);
      whole += page.replace(/\n\[Lines.*$/, "");
    }
    expect(whole).toBe(numbered(count, width));
  });

  test("shows the start of a line that is over the limit, in whole characters", async () => {
    const { text } = toolsIn({ f: `${"€".repeat(40_000)}\nnext\n` });
    expect(await text("read", { path: "f" })).toMatch(/^€{17066}\n\n\[Line 1 is longer.*offset=2/);
  });

  test("refuses a folder, a pipe and binary data at once", async () => {
    const { text, project } = toolsIn({ bin: Buffer.from([1, 0, 2]) });
    execFileSync("mkfifo", [join(project, "pipe")]);
    await expect(text("read", { path: "." })).rejects.toThrow("a folder");
    await expect(text("read", { path: "pipe" })).rejects.toThrow("not a regular file");
    await expect(text("write", { path: "pipe", content: "x" })).rejects.toThrow("not a regular file");
    await expect(text("read", { path: "bin" })).rejects.toThrow("not UTF-8 text");
  });

  test("takes @ as part of a name that exists", async () => {
    const { text } = toolsIn({ "@types/a": "scoped", "types/a": "plain" });
    expect(await text("read", { path: "@types/a" })).toBe("scoped");
  });
});

describe("write and edit", () => {
  test("keep a file's mode and links", async () => {
    const { call, project, read } = toolsIn({ f: "a long first version" });
    chmodSync(join(project, "f"), 0o751);
    symlinkSync("f", join(project, "soft"));
    linkSync(join(project, "f"), join(project, "hard"));
    await call("write", { path: "soft", content: "short" });
    await call("edit", { path: "soft", oldText: "short", newText: "much longer than before" });
    expect(read("hard")).toBe("much longer than before");
    expect(lstatSync(join(project, "soft")).isSymbolicLink()).toBe(true);
    expect(statSync(join(project, "f")).mode & 0o777).toBe(0o751);
  });

  test("parallel changes to one file are made in the order of the calls", async () => {
    const { call, read, project } = toolsIn();
    symlinkSync("new/f", join(project, "alias"));
    const edits = [0, 1, 2, 3].map(
      (n) => () => call("edit", { path: n % 2 ? "alias" : "new/f", edits: [{ oldText: `${n}`, newText: `${n + 1}` }] }),
    );
    await Promise.all([call("write", { path: "new/f", content: "0" }), ...edits.map((start) => start())]);
    expect(read("new/f")).toBe("4");
  });

  test.each([
    ["a byte-order mark and CRLF", "\ufeffa\r\nb\r\nc\r\n", "a\nb", "x\ny\nz", "\ufeffx\r\ny\r\nz\r\nc\r\n"],
    ["mixed line endings", "a\r\nb\nc\r\n", "b", "x\ny", "a\r\nx\ny\nc\r\n"],
    ["a passage that begins with a line break", "a\r\nb\r\n", "\nb", "\nx", "a\r\nx\r\n"],
    [
      "curly quotes and blanks outside the passage",
      "“k”  \nsay “hi”  \nend\n",
      'say "hi"\nend',
      "done",
      "“k”  \ndone\n",
    ],
    ["dollar signs", "a", "a", "$& $1", "$& $1"],
  ])("an edit keeps %s", async (_name, before, oldText, newText, after) => {
    const { call, read } = toolsIn({ f: before });
    const { details } = await call("edit", { path: "f", edits: JSON.stringify([{ oldText, newText }]) });
    expect(read("f")).toBe(after);
    expect(applyPatch(before, details.patch, { autoConvertLineEndings: false })).toBe(after);
  });

  test.each([
    [
      "not found",
      "a\nb\n",
      [
        ["a", "x"],
        ["q", "y"],
      ],
    ],
    ["more than once, first on lines 1 and 3", "a\nb\na\n", [["a", "x"]]],
    [
      "overlap",
      "abc",
      [
        ["ab", "x"],
        ["bc", "y"],
      ],
    ],
    ["is empty", "abc", [["", "x"]]],
    ["same as the old", "abc", [["a", "a"]]],
    ["not UTF-8", Buffer.from("caf\xe9 a", "latin1"), [[" a", " b"]]],
    ["not UTF-8", Buffer.from("\ufeffa", "utf16le"), [["a", "b"]]],
  ])("a refused edit changes no byte: %s", async (message, content, pairs) => {
    const { call, project } = toolsIn({ f: content });
    await expect(
      call("edit", { path: "f", edits: pairs.map(([oldText, newText]) => ({ oldText, newText })) }),
    ).rejects.toThrow(message);
    expect(readFileSync(join(project, "f"))).toEqual(Buffer.from(content));
  });

  test("whatever surrounds a passage is never changed", () => {
    const around = fc.string({ unit: fc.constantFrom("a", " ", "\t", "\r\n", "\n", "\r", "’", "🙂", "\ufeff") });
    fc.assert(
      fc.property(around, around, fc.constantFrom("<\n>", "<\r\n>", "< \r\n>"), (before, after, passage) => {
        expect(applyEdits(before + passage + after, [{ oldText: "<\n>", newText: "X" }], "f")).toBe(
          `${before}X${after}`,
        );
      }),
      { seed: 4, numRuns: 500 },
    );
  });

  test("replaced operations receive every access", async () => {
    const remote = new Map();
    const operations = {
      access: async () => {},
      mkdir: async () => {},
      readFile: async (path) => Buffer.from(remote.get(path)),
      writeFile: async (path, content) => void remote.set(path, content),
    };
    const { call, text, read } = toolsIn(
      { f: "local" },
      { read: { operations }, write: { operations }, edit: { operations } },
    );
    await call("write", { path: "f", content: "far" });
    await call("edit", { path: "f", oldText: "far", newText: "farther" });
    expect([await text("read", { path: "f" }), read("f")]).toEqual(["farther", "local"]);
  });
});

test("an edit finds a word whose accent the file keeps as a separate mark", () => {
  expect(applyEdits("cafe\u0301 e\u0301", [{ oldText: "caf\u00e9", newText: "tea" }], "f")).toBe("tea e\u0301");
});

test("a diff for display has Pi's layout", () => {
  expect(generateDiffString(numbered(30), numbered(30).replace("l8\n", "x\ny\n"), 1)).toEqual({
    diff: "    ...\n  7 l7\n- 8 l8\n+ 8 x\n+ 9 y\n  9 l9\n    ...",
    firstChangedLine: 8,
  });
});

test("a patch applies and has its context, wherever in the file the change is", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "b\n", "\n"), maxLength: 30 });
  fc.assert(
    fc.property(text, text, text, text, (head, one, other, tail) => {
      const [before, after] = [one, other].map((middle) => head + middle + tail);
      expect(applyPatch(before, generateUnifiedPatch("f", before, after, 1))).toBe(after);
    }),
    { seed: 8, numRuns: 500 },
  );
  const before = numbered(3000);
  for (const line of [1, 2, 5, 6, 1500, 2996, 2999, 3000]) {
    const after = before.replace(`l${line}\n`, "x\n");
    const whole = createTwoFilesPatch("f", "f", before, after, undefined, undefined, {
      headerOptions: FILE_HEADERS_ONLY,
    });
    expect(generateUnifiedPatch("f", before, after)).toBe(whole);
  }
});

test("a rewrite too large to compare line by line still gives a patch that applies", () => {
  const [before, after] = [numbered(4000), numbered(4000).replaceAll("l", "m")];
  expect(applyPatch(before, generateUnifiedPatch("f", before, after))).toBe(after);
});

test("truncation stays within both limits and keeps a true start or end", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "\n", "é", "🙂"), maxLength: 40 });
  fc.assert(
    fc.property(
      text,
      fc.integer({ min: 1, max: 6 }),
      fc.integer({ min: 1, max: 30 }),
      (content, maxLines, maxBytes) => {
        const [head, tail] = [truncateHead, truncateTail].map((cut) => cut(content, { maxLines, maxBytes }));
        expect(content.startsWith(head.content)).toBe(true);
        expect((tail.truncated ? content.replace(/\n$/, "") : content).endsWith(tail.content)).toBe(true);
        for (const result of [head, tail]) {
          expect(Buffer.byteLength(result.content)).toBeLessThanOrEqual(maxBytes);
          expect(result.outputLines).toBeLessThanOrEqual(maxLines);
          expect(result.truncated).toBe(result.content !== content);
        }
      },
    ),
    { seed: 5, numRuns: 1000 },
  );
});
