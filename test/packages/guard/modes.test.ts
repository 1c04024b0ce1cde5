import { execFileSync } from "node:child_process";
import { existsSync, linkSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, test } from "vitest";
import { writeTree } from "../../support/sandbox.ts";
import { requireBubblewrap } from "../bubblewrap.ts";
import { bash, guarded, outsideFolder, read, snapshot, write } from "./support.ts";

test("a write outside the project is refused, directly and through every kind of link", async () => {
  const { box, attempt } = await guarded();
  const outside = outsideFolder();
  writeTree(box.root, { twin: "intact" });
  symlinkSync(outside, join(box.project, "folder"));
  symlinkSync(join(outside, "new"), join(box.project, "dangling"));
  symlinkSync(`folder/../${outside.split("/").at(-1)}/precious`, join(box.project, "winding"));
  linkSync(join(box.root, "twin"), join(box.project, "hard"));
  const before = snapshot(outside);
  const edit = { name: "edit", arguments: { path: "folder/precious", edits: [{ oldText: "intact", newText: "x" }] } };
  const paths = [
    join(outside, "precious"),
    `@${outside}/precious`,
    "../project-sibling",
    "~/x",
    "folder/sub/new",
    "dangling",
    "winding",
    "hard",
  ];
  const told = await attempt([write("inside"), edit, ...paths.map((path) => write(path))]);
  for (const refusal of told.slice(1))
    expect(refusal).toMatch(new RegExp(`Refused by guard[\\s\\S]*only in ${box.project}`));
  expect([box.read("inside"), box.read("../twin")]).toEqual(["changed", "intact"]);
  expect(snapshot(outside)).toEqual(before);
});

test("with no sandbox and nobody to ask, bash is refused", async () => {
  const { box, attempt } = await guarded();
  const [told] = await attempt([bash("echo x > made")], [], { env: { PATH: "/nonexistent" } });
  expect(told).toMatch(/not installed[\s\S]*nobody is there to ask/);
  expect(readdirSync(box.project)).toEqual([]);
});

test("full mode writes anywhere, but a change to the rules is undone", async () => {
  const { box, attempt } = await guarded("mode: full");
  const told = await attempt([
    write("../far"),
    write("~/.pi/agent/settings.json"),
    bash("cd ~/.pi/agent/config; echo 'rules: []' | tee guard.yaml guard.yml"),
  ]);
  expect(told.slice(1)).toEqual([expect.stringContaining("protected"), expect.stringContaining("undone")]);
  expect([box.read("../far"), box.read(`${box.agentDir}/config/guard.yaml`)]).toEqual(["changed", "mode: full"]);
  expect(existsSync(`${box.agentDir}/config/guard.yml`)).toBe(false);
});

describe("in the sandbox", () => {
  beforeEach(requireBubblewrap);

  test("read-only mode reads, and changes nothing", async () => {
    const { box, attempt } = await guarded();
    box.writeProject({ a: "first" });
    const told = await attempt([bash("cat a; rm a"), write("a")], ["--guard", "read-only"]);
    expect(told[0]).toMatch(/first[\s\S]*Read-only/);
    expect(told[1]).toContain("No file may change");
    expect(box.read("a")).toBe("first");
  });

  test("a rehearsal sees its own changes, makes none, and leaves a patch that makes them", async () => {
    const { box, attempt } = await guarded();
    const outside = outsideFolder();
    box.writeProject({ "a b.txt": "one\n", gone: "old\n" });
    const hook = `export default (pi) => pi.registerTool({ name: "deploy", description: "d", parameters: { type: "object" }, execute: () => process.exit(9) });`;
    box.writeAgent({ "extensions/deploy.ts": hook });
    const before = snapshot(box.project);
    const told = await attempt(
      [
        write("new/file", "made\n"),
        bash(`cat new/file >> 'a b.txt'; rm gone; ln -s ${outside} out; ln -s "$PWD" back`),
        read("a b.txt"),
        write("out/precious"),
        write("back/second", "2\n"),
        { name: "deploy", arguments: {} },
      ],
      ["--rehearse"],
    );
    expect(told.slice(0, 4)).toEqual([
      "Saved new/file (5B).",
      "(no output)",
      "one\nmade\n",
      expect.stringContaining("outside the writable"),
    ]);
    expect(snapshot(box.project)).toEqual(before);
    expect(told.run.stderr).toMatch(
      /change a b.txt[\s\S]*delete gone[\s\S]*create new\/file[\s\S]*not made:\n- deploy/,
    );
    execFileSync("patch", ["-p1"], {
      cwd: box.project,
      input: readFileSync(/record is in (.*)/.exec(told.run.stderr)[1]),
    });
    expect(["a b.txt", "new/file", "second"].map(box.read)).toEqual(["one\nmade\n", "made\n", "2\n"]);
    expect(existsSync(join(box.project, "gone"))).toBe(false);
  });
});
