import { spawnSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { COMMANDS } from "../../src/cli/command-table.ts";
import { PI, sandbox } from "../support/sandbox.ts";

test("--help lists every command, and each has examples of its own", async () => {
  const box = sandbox();
  const { stdout } = await box.ok(["--help"]);
  for (const { name } of COMMANDS) {
    expect(stdout).toMatch(new RegExp(`^  ${name} `, "m"));
    expect((await box.ok([name, "--help"])).stdout).toMatch(new RegExp(`Examples:[^]*pi ${name}`));
  }
});

test.each([
  [["ro"], ["rollback"]],
  [["new", "s"], ["skill"]],
  [["list", "--j"], ["--json"]],
  [
    ["--mode", ""],
    ["text", "json", "rpc"],
  ],
  [
    ["auth", "log"],
    ["login", "logout"],
  ],
  [["remove", "npm:"], ["npm:kit"]],
  [["check", ""], []],
])("completes %j", async (words, expected) => {
  const box = sandbox();
  box.writeAgent({ "settings.json": { packages: ["npm:kit", "npm:$(not a name)"] } });
  const { stdout } = await box.ok(["completion", "bash", "--for", "--", ...words]);
  expect(stdout.split("\n").flatMap((line) => line.split("\t")[0] || [])).toEqual(expected);
});

const SHELL_SESSIONS = {
  bash: 'eval "$(pi completion bash)"; COMP_LINE="pi remove npm:k"; COMP_POINT=15; _pi; echo "npm:${COMPREPLY[@]}"',
  fish: 'pi completion fish | source; complete --do-complete "pi remove npm:k"',
  zsh: 'compdef() {}; _describe() { print -r -- ${(P)2} | tr -d "\\\\\\\\" }; eval "$(pi completion zsh)"; words=(pi remove npm:k); CURRENT=3; _pi',
};

for (const [shell, script] of Object.entries(SHELL_SESSIONS)) {
  test.skipIf(spawnSync(shell, ["--version"]).error)(`the ${shell} script completes an installed package`, () => {
    const box = sandbox();
    box.writeAgent({ "settings.json": { packages: ["npm:kit"] } });
    symlinkSync(PI, join(box.root, "pi"));
    const env = { ...box.env, PATH: `${box.root}:${box.env.PATH}` };
    expect(spawnSync(shell, ["-c", script], { env, cwd: box.project, encoding: "utf8" }).stdout).toMatch(/^npm:kit\b/);
  });
}

test.each(["auth", "registry"])("each subcommand of %s has examples of its own", async (group) => {
  const box = sandbox();
  const listing = (await box.ok([group, "--help"])).stdout.split(/^(?:Commands|Examples):$/m)[1];
  const names = listing.match(/(?<=^ {2})(?!help)[a-z-]+/gm);
  expect(names.length).toBeGreaterThan(1);
  for (const name of names) {
    const { stdout } = await box.ok([group, name, "--help"]);
    expect(stdout).toMatch(new RegExp(`Examples:[^]*pi ${group} ${name}`));
  }
});
