import assert from "node:assert/strict";
import { rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { writeFiles } from "../../src/sdk/testing/scratch.ts";
import { extensionWithTool, range, writeSession } from "../fixtures.ts";
import { type Machine, machine } from "../machine.ts";
import { ANSWER, callsThenAnswers, connectModel, printSampler } from "../model.ts";
import type { Row, Sampler } from "../row.ts";
import { peakMemory } from "./real-packages.ts";

async function resumeLargeSession(box: Machine, compacted = true): Promise<Sampler> {
  const path = join(box.dir, "large.jsonl");
  writeSession(path, "large", { cwd: box.project, messages: 20_000, characters: 9300, compacted });
  const { size } = statSync(path);
  const run = await printSampler(box, { args: ["--session", path] });
  return (index) => {
    truncateSync(path, size);
    return run(index);
  };
}

function exportSampler(box: Machine, messages: number): Sampler {
  const [path, page] = [join(box.dir, "talk.jsonl"), join(box.dir, "talk.html")];
  writeSession(path, "talk", { cwd: box.project, messages, characters: 400 });
  return async () => {
    rmSync(page, { force: true });
    const { ms } = await box.run(["--export", path, page]);
    assert.ok(statSync(page).size > messages * 200);
    return ms;
  };
}

export const NO_PACKAGES: Row = {
  title: "`pi -p`, no packages",
  ratio: 3,
  prepare: (setup, host) => printSampler(machine(setup, host, "bare"), { tools: ["read", "bash"] }),
};

export const AGENT_ROWS: Row[] = [
  {
    title: "RPC: start and answer `get_state`",
    ratio: 2,
    async prepare(setup, host) {
      const box = machine(setup, host, "rpc");
      await connectModel(box);
      return async () => {
        const { ms, stdout } = await box.run(["--mode", "rpc"], '{"type":"get_state"}\n');
        assert.match(stdout, /"success":true/);
        return ms;
      };
    },
  },
  {
    title: "SDK: import, create a session and prompt",
    ratio: 2,
    async prepare(setup, host) {
      const box = machine(setup, host, "sdk");
      await connectModel(box);
      const program = join(box.project, "embed.mjs");
      writeFileSync(
        program,
        `import { createAgentSession } from "${pathToFileURL(host.sdk)}";
        const { session } = await createAgentSession();
        await session.prompt("Hello");
        process.stdout.write(session.getLastAssistantText(), () => process.exit());`,
      );
      return async () => {
        const { ms, stdout } = await box.runNode([program]);
        assert.equal(stdout, ANSWER);
        return ms;
      };
    },
  },
  {
    title: "200 tool turns",
    ratio: 2,
    runs: 5,
    prepare(setup, host) {
      const box = machine(setup, host, "turns");
      writeFiles(box.project, { "notes.txt": "A line of notes.\n".repeat(50) });
      return printSampler(box, { respond: callsThenAnswers(200, { name: "read", arguments: { path: "notes.txt" } }) });
    },
  },
  {
    title: "Resume a 100 MB session",
    ratio: 1,
    runs: 5,
    prepare: (setup, host) => resumeLargeSession(machine(setup, host, "large")),
  },
  {
    title: "Peak memory, resuming a 100 MB session",
    unit: "MB",
    ratio: 1,
    runs: 3,
    warmUps: 0,
    async prepare(setup, host) {
      const box = machine(setup, host, "large");
      return peakMemory(box, await resumeLargeSession(box));
    },
  },
  {
    title: "Resume a 100 MB session that was never compacted",
    ratio: 1,
    runs: 3,
    warmUps: 1,
    prepare: (setup, host) => resumeLargeSession(machine(setup, host, "whole"), false),
  },
  {
    title: "Export a 500-message conversation",
    ratio: 2,
    prepare: (setup, host) => exportSampler(machine(setup, host, "export"), 500),
  },
  {
    title: "Export a 5,000-message conversation",
    ratio: 1,
    runs: 5,
    prepare: (setup, host) => exportSampler(machine(setup, host, "export"), 5000),
  },
  {
    title: "100 MB of tool output",
    ratio: 2,
    runs: 3,
    warmUps: 1,
    prepare(setup, host) {
      const command = "yes 'A line of output from a noisy build.' | head -c 100000000";
      const respond = callsThenAnswers(1, { name: "bash", arguments: { command } });
      return printSampler(machine(setup, host, "output"), { respond });
    },
  },
  {
    title: "`pi -p`, 200 packages",
    ratio: 2,
    runs: 5,
    prepare(setup, host) {
      const box = machine(setup, host, "many");
      for (const index of range(200))
        box.writeAgent({ [`p${index}/extensions/main.ts`]: extensionWithTool(`tool_${index}`) });
      box.writeAgent({ "settings.json": { packages: range(200).map((index) => `./p${index}`) } });
      return printSampler(box, { tools: ["tool_0", "tool_199"] });
    },
  },
  {
    title: "`pi -p`, 2,000 skills",
    ratio: 2,
    runs: 5,
    prepare(setup, host) {
      const box = machine(setup, host, "skills");
      for (const index of range(2000)) {
        const skill = `---\nname: skill-${index}\ndescription: Does task ${index}. Use when asked for it.\n---\n${"Step.\n".repeat(500)}`;
        box.writeAgent({ [`skills/skill-${index}/SKILL.md`]: skill });
      }
      return printSampler(box);
    },
  },
];
