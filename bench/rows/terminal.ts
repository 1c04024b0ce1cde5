import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { getDefaultSessionDir } from "../../src/core/session/locate.ts";
import type { TestTerminal } from "../../test/support/terminal.ts";
import { range, writeSession } from "../fixtures.ts";
import { type Machine, machine } from "../machine.ts";
import { ANSWER, callsThenAnswers, connectModel } from "../model.ts";
import { median, type Row } from "../row.ts";

/** Times `work` from the moment that the program starts. It is then asked to stop, as closing the window would. */
async function inTerminal(
  box: Machine,
  args: string[],
  work: (terminal: TestTerminal, start: number) => Promise<number>,
): Promise<number> {
  const start = performance.now();
  const terminal = box.openTerminal(args);
  try {
    return await work(terminal, start);
  } finally {
    process.kill(terminal.pid, "SIGTERM");
    await terminal.exited;
  }
}

/** Until a program asks for bracketed paste, it is the kernel and not the program that echoes keys. */
export function timeToFirstKey(box: Machine): Promise<number> {
  return inTerminal(box, [], async (terminal, start) => {
    await terminal.waitFor(() => terminal.emulator.modes.bracketedPasteMode);
    terminal.type("qzq");
    await terminal.waitFor("qzq");
    return performance.now() - start;
  });
}

function timeToShow(box: Machine, args: string[], text: string | RegExp): Promise<number> {
  return inTerminal(box, args, (terminal, start) =>
    terminal.waitFor(text, 120_000).then(() => performance.now() - start),
  );
}

async function withLongConversation(box: Machine): Promise<string[]> {
  const path = join(box.dir, "long.jsonl");
  await connectModel(box);
  writeSession(path, "long", { cwd: box.project, messages: 5000, characters: 400 });
  return ["--session", path];
}

function turnsRow(title: string, toolTurns: number): Row {
  return {
    title,
    ratio: 2,
    runs: 5,
    async prepare(setup, host) {
      const box = machine(setup, host, `terminal-turns-${toolTurns}`);
      writeFileSync(join(box.project, "notes.txt"), "A line of notes.\n".repeat(50));
      const model = await connectModel(
        box,
        callsThenAnswers(toolTurns, { name: "read", arguments: { path: "notes.txt" } }),
      );
      return () => {
        model.requests.length = 0;
        return timeToShow(box, ["--model", model.model, "Hello"], ANSWER);
      };
    },
  };
}

/** Both hosts fill the list as they read. */
function pickerRow(stage: string, shown: RegExp): Row {
  return {
    title: `Terminal: the picker over 1,000 sessions, ${stage}`,
    ratio: 2,
    runs: 5,
    async prepare(setup, host) {
      const box = machine(setup, host, "picker");
      await connectModel(box);
      for (const index of range(1000)) {
        const path = join(getDefaultSessionDir(box.project, box.agentDir), `2026-01-01T00-00-00-000Z_s${index}.jsonl`);
        writeSession(path, `s${index}`, { cwd: box.project, messages: 60, characters: 2000 });
      }
      return () => timeToShow(box, ["--resume"], shown);
    },
  };
}

export const TERMINAL_ROWS: Row[] = [
  turnsRow("Terminal: start and show an answer", 0),
  turnsRow("Terminal: start and run 100 tool turns", 100),
  {
    title: "Terminal: open a 5,000-message conversation",
    ratio: 2,
    runs: 5,
    async prepare(setup, host) {
      const box = machine(setup, host, "long");
      const args = await withLongConversation(box);
      return () => timeToShow(box, args, "Reply 4999.");
    },
  },
  {
    title: "Terminal: a key in a 5,000-message conversation",
    limit: 16,
    runs: 3,
    warmUps: 1,
    async prepare(setup, host) {
      const box = machine(setup, host, "long");
      const args = await withLongConversation(box);
      return () =>
        inTerminal(box, args, async (terminal) => {
          await terminal.waitFor("Reply 4999.");
          const times: number[] = [];
          for (const count of range(40)) {
            // A fast typist's pace.
            await new Promise((resume) => setTimeout(resume, 60));
            const start = performance.now();
            terminal.type("z");
            await terminal.waitFor("z".repeat(count + 1));
            times.push(performance.now() - start);
          }
          return median(times);
        });
    },
  },
  pickerRow("its first rows", /Question 0 of s\d+/),
  // Both show their place in the list as 1/N, and Pi its progress as N/1000.
  pickerRow("all of them", /(?<!Loading \d*)1\/1000/),
  {
    title: "Terminal: a saved extension is live",
    limit: 100,
    runs: 3,
    warmUps: 1,
    async prepare(setup, host) {
      const box = machine(setup, host, "save");
      await connectModel(box);
      const path = join(box.project, "status.ts");
      const save = (status: string): void =>
        writeFileSync(
          path,
          `export default (pi: any) => pi.on("session_start", (_: any, ctx: any) => ctx.ui.setStatus("s", "${status}"));`,
        );
      return (run) => {
        save("first version");
        return inTerminal(box, ["-e", path], async (terminal) => {
          await terminal.waitFor("first version");
          const times: number[] = [];
          for (const count of range(7)) {
            await new Promise((resume) => setTimeout(resume, 300));
            const start = performance.now();
            save(`version ${run}.${count}`);
            await terminal.waitFor(`version ${run}.${count}`);
            times.push(performance.now() - start);
          }
          return median(times);
        });
      };
    },
  },
];
