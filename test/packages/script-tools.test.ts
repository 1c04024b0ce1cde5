import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { buildCommand } from "../../packages/script-tools/src/command.ts";
import { sandboxWithModel } from "../support/model.ts";
import { startRpc } from "../support/rpc.ts";
import { ROOT } from "../support/sandbox.ts";

const FOLDER = "config/script-tools";
const echoing = (word, name = "say") => `name: ${name}\ndescription: d\ncommand: [echo, ${word}]\n`;

async function installed() {
  const { box, model } = await sandboxWithModel();
  await box.ok(["install", "builtin:script-tools"]);
  return { box, model };
}

test("the README's tool works, also saved with a byte-order mark and CRLF", async () => {
  const { box, model } = await installed();
  const example = /<<'END'\n([\s\S]*?)END/.exec(readFileSync(join(ROOT, "packages/script-tools/README.md"), "utf8"))[1];
  box.writeAgent({ [`${FOLDER}/disk.yaml`]: `\ufeff${example.replaceAll("\n", "\r\n")}` });
  box.writeProject({ "-odd name/deep/file": "x" });
  model.queue(
    { toolCalls: [{ name: "disk_usage", arguments: { path: "-odd name", depth: 0 } }] },
    ({ lastText }) => lastText,
  );
  expect((await box.ok(["-p", "go"])).stdout).toMatch(/^\S+\t-odd name\n+$/);
});

test("faults name their file and line, and stop an unattended run", async () => {
  const { box, model } = await installed();
  const head = (name) =>
    `name: ${name}\ndescription: d\ninput: { properties: { a: { type: string }, b: { type: string } }, required: [a] }\n`;
  const faults = {
    shell: ['command: [bash, -euc, "cat {{a}}"]', "run an argument as code"],
    program: ['command: ["{{a}}"]', "is the program"],
    optional: ['command: [ls, "{{b}}"]', "may be left out"],
    unknown: ['command: [ls, "{{c}}"]', "not in input.properties"],
    number: ["command: [chmod, 0755]", "must be text"],
    bare: ["command: [ls, {{a}}]", "must be text"],
    line: ["command: ls -l", "must be a list"],
    key: ["timeout: 5", "not a known key"],
    keyword: ["output: { type: number, maximun: 3 }\ncommand: [ls]", "maximun is not a known key"],
    type: ["output: { type: text }\ncommand: [ls]", "must be one of"],
  };
  for (const [name, [line]] of Object.entries(faults))
    box.writeAgent({ [`${FOLDER}/${name}.yaml`]: head(name) + line });
  box.writeAgent({ [`${FOLDER}/taken.yaml`]: echoing("x", "bash") });
  const { code, stderr } = await box.run(["-p", "go"]);
  for (const [name, [, message]] of Object.entries(faults))
    expect(stderr).toMatch(new RegExp(`/${name}.yaml:4:.*${message}`));
  expect(stderr).toContain("taken.yaml:1:1: name belongs to another tool");
  expect([code, model.requests.length]).toEqual([1, 0]);
});

test("files reload on save, a broken one keeps its last version, and a project's change waits for trust", async () => {
  const { box, model } = await installed();
  box.writeProject({ [`.pi/${FOLDER}/theirs.yaml`]: echoing("trusted", "theirs") });
  await box.ok(["trust", "--yes"]);
  const rpc = startRpc(box);
  async function call(name) {
    model.queue({ toolCalls: [{ name, arguments: {} }] }, "done");
    await rpc.prompt("go");
    return model.requests.at(-1).lastText.trim();
  }
  expect(await call("theirs")).toBe("trusted");
  box.writeAgent({ [`${FOLDER}/say.yaml`]: echoing("one") });
  await rpc.waitFor(({ message }) => message === "Reloaded script tools");
  expect(await call("say")).toBe("one");
  box.writeAgent({ [`${FOLDER}/say.yaml`]: echoing("second") });
  expect(await call("say")).toBe("second");
  box.writeAgent({ [`${FOLDER}/say.yaml`]: "name: [" });
  expect(await call("say")).toBe("second");
  rmSync(join(box.agentDir, FOLDER, "say.yaml"));
  await call("say");
  expect(model.requests.at(-1).tools).not.toContain("say");

  box.writeProject({ [`.pi/${FOLDER}/theirs.yaml`]: echoing("pulled", "theirs") });
  expect(await call("theirs")).toBe("trusted");
  await box.ok(["trust", "--yes"]);
  expect(await call("theirs")).toBe("pulled");
});

test("any text arrives as exactly one word", () => {
  const value = fc.string({ unit: fc.constantFrom("{{a}}", "{{", "}}", "\\", "$&", " ", "'", "-", "\n", "x") });
  fc.assert(
    fc.property(value, (a) => {
      expect(buildCommand(["run", "--a={{a}}", "--", "{{ a }}"], {}, { a })).toEqual(["run", `--a=${a}`, "--", a]);
    }),
    { seed: 6 },
  );
});
