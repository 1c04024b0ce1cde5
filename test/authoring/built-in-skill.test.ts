import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PI, ROOT, writeTree } from "../support/sandbox.ts";
import { choose, enter, openPi, prepare, READY } from "../terminal/support.ts";

const SKILL_DIR = join(ROOT, "skills/writing-extensions");
const call = (name: string, args: object) => ({ toolCalls: [{ name, arguments: args }] });

test("the files that the skill names are there", () => {
  const paths = readFileSync(join(SKILL_DIR, "SKILL.md"), "utf8").match(/\.\.\/\.\.\/[\w./-]+/g) ?? [];
  expect(paths.length).toBeGreaterThan(0);
  expect(paths.filter((path) => !existsSync(join(SKILL_DIR, path)))).toEqual([]);
});

test("an agent that follows the skill has its new tool at the next prompt, once the user trusts it", async () => {
  const edits = [{ oldText: "Count the words in a text exactly.", newText: "Tally words." }];
  const { box, model } = await prepare({
    replies: [
      call("bash", { command: "pi new extension tally --local" }),
      call("edit", { path: ".pi/extensions/tally.ts", edits }),
      call("bash", { command: "pi check .pi/extensions/tally.ts && pi test .pi" }),
      "It is written.",
      call("tally_count", { text: "a b c" }),
      (request) => `Counted ${request.lastText}`,
    ],
  });
  const bin = writeTree(join(box.root, "bin"), { pi: `#!/bin/sh\nexec "${process.execPath}" "${PI}" "$@"\n` });
  chmodSync(join(bin, "pi"), 0o755);
  box.env.PATH = `${bin}:${box.env.PATH}`;
  const pi = openPi(box);
  await pi.waitFor(READY);
  pi.submit("/skill:writing-extensions add a tool that counts words");
  await choose(pi, "Trust this change");
  expect(model.requests[0].lastText).toContain("pi new extension <name> --local");
  expect(model.requests[3].lastText).toMatch(/no problems[\s\S]*pass 3/);
  await pi.waitFor(/loaded.*tally/i);
  await enter(pi, "Use it", "Counted 3 words");
  expect(JSON.stringify(model.requests[4].body)).toContain("Tally words.");
});
