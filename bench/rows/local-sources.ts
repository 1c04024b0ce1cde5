import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { writeFiles } from "../../src/sdk/testing/scratch.ts";
import { startRegistry } from "../../test/support/registry.ts";
import { extensionWithTool, range } from "../fixtures.ts";
import { machine, type Setup } from "../machine.ts";
import type { Row } from "../row.ts";

/** 5,000 files, all of which changed in each of 10 commits. */
function largeRepository({ workDir }: Setup): string {
  const dir = join(workDir, "repositories", "team", "large");
  if (existsSync(dir)) return dir;
  const git = (...args: string[]): unknown =>
    execFileSync("git", ["-c", "gc.auto=0", "-c", "user.name=Bench", "-c", "user.email=bench@example.com", ...args], {
      cwd: dir,
    });
  writeFiles(dir, { "extensions/main.ts": extensionWithTool("large") });
  git("init", "--quiet", "--initial-branch=main");
  for (const commit of range(10)) {
    const textOf = (file: number): string =>
      range(100)
        .map((line) => Math.sin(commit * 1e6 + file * 100 + line))
        .join("\n");
    writeFiles(dir, Object.fromEntries(range(5000).map((file) => [`data/${file % 50}/${file}.txt`, textOf(file)])));
    git("add", "--all");
    git("commit", "--quiet", "--message", `Change ${commit}`);
  }
  git("gc", "--quiet");
  return dir;
}

export const LOCAL_SOURCE_ROWS: Row[] = [
  {
    title: "Install 40 dependencies over 100 ms of latency",
    ratio: 2,
    runs: 5,
    warmUps: 1,
    async prepare(setup, host) {
      const registry = await startRegistry();
      const dependOn = (indexes: number[]): object =>
        Object.fromEntries(indexes.map((index) => [`dep-${index}`, "^1.0.0"]));
      for (const index of range(40)) {
        const dependencies = dependOn(index < 30 ? [index + 10] : []);
        registry.publish(
          { name: `dep-${index}`, version: "1.0.0", dependencies },
          { "index.js": `exports.n = ${index};` },
        );
      }
      registry.publish({ name: "far", version: "1.0.0", dependencies: dependOn(range(10)) });
      registry.intercept(() => new Promise((proceed) => setTimeout(proceed, 100)));
      return async (index) => {
        const box = machine(setup, host, `far-${index}`);
        Object.assign(box.env, registry.env);
        return (await box.run(["install", "npm:far"])).ms;
      };
    },
  },
  {
    title: "Install from a large git repository",
    ratio: 2,
    runs: 3,
    warmUps: 1,
    prepare(setup, host) {
      const address = "https://git.example/team/large";
      const rewrite = `[url "file://${largeRepository(setup)}"]\n\tinsteadOf = ${address}\n`;
      return async (index) => {
        const box = machine(setup, host, `git-${index}`);
        writeFiles(box.dir, { "home/.gitconfig": rewrite });
        return (await box.run(["install", address])).ms;
      };
    },
  },
  {
    title: "`pi new`, `pi check` and `pi test`",
    limit: 3000,
    runs: 5,
    warmUps: 0,
    prepare: (setup, host) => async (index) => {
      const box = machine(setup, host, `author-${index}`);
      const steps = [
        ["new", "extension", "fresh"],
        ["check", "fresh"],
        ["test", "fresh"],
      ];
      let total = 0;
      for (const step of steps) total += (await box.run(step)).ms;
      return total;
    },
  },
];
