import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sandbox, writeTree } from "../support/sandbox.ts";
import { connectModel, skill } from "./support.ts";

test("context files come from the top down, and the project's SYSTEM.md needs trust", async () => {
  const box = sandbox();
  const { model, print } = await connectModel(box);
  box.writeAgent({ "AGENTS.md": "user-rules", "SYSTEM.md": "user-system", "APPEND_SYSTEM.md": "user-appendix" });
  box.writeProject({
    ".git/HEAD": "",
    "CLAUDE.md": "root-rules",
    "sub/AGENTS.md": "replaced-rules",
    "sub/AGENTS.override.md": "sub-rules",
    ".pi/SYSTEM.md": "project-system",
    ".agents/skills/shared/SKILL.md": skill("shared", "shared-skill"),
  });
  const marks = async (...args) => {
    await print([...args, "hi"], { cwd: join(box.project, "sub") });
    return model.requests.at(-1).system.match(/\b\w+-(rules|system|appendix|skill)\b/g);
  };
  expect(await marks()).toEqual(["user-system", "user-appendix", "user-rules", "root-rules", "sub-rules"]);
  expect(await marks("--approve", "--no-context-files")).toEqual(["project-system", "user-appendix", "shared-skill"]);
});

test.each([
  ["AGENTS.md", "project/docs/rules.md", ""],
  ["AGENTS.md", "project/.cursorrules", ""],
  ["AGENTS.md", "dotfiles/CLAUDE.md", ""],
  [".pi/SYSTEM.md", "dotfiles/SYSTEM.md", ""],
  ["AGENTS.md", "project/.env", "which is not Markdown"],
  ["AGENTS.md", "keys/id_ed25519", "which is not Markdown"],
  ["AGENTS.md", "notes/diary.md", "which is outside the project"],
  [".pi/APPEND_SYSTEM.md", "notes/diary.md", "which is outside the project"],
])("%s as a link to %s", async (link, target, refusal) => {
  const box = sandbox();
  const { model, print } = await connectModel(box);
  writeTree(box.root, { [target]: "linked-text", "project/.pi/settings.json": {} });
  symlinkSync(join(box.root, target), join(box.project, link));
  const { stderr } = await print(["--approve", "hello"]);
  expect(/which is [\w ]+/.exec(stderr)?.[0] ?? stderr).toBe(refusal);
  expect(model.requests[0].system.includes("linked-text")).toBe(!refusal);
});
