import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { PI } from "../support/sandbox.ts";
import type { TestTerminal } from "../support/terminal.ts";
import { command, enter, extension, openProgram, prepare, READY, startPi } from "./support.ts";

const NOTES_SHUTDOWN = extension(
  'pi.on("session_shutdown", () => writeFileSync("shut-down", ""));',
  'import { writeFileSync } from "node:fs";',
);

/** Pier inside a shell, which then reports its exit code and whether the terminal's line settings are as before. */
async function startInShell(args: string[] = []) {
  const { box } = await prepare({
    replies: ["A reply to keep"],
    agent: {
      "extensions/notes.ts": NOTES_SHUTDOWN,
      "extensions/pid.ts": command("pid", 'ctx.ui.notify("pid " + process.pid);'),
      "extensions/die.ts": command("die", "process.exit(7);"),
      "extensions/bye.ts": command("bye", "ctx.shutdown();"),
    },
  });
  const script =
    'before=$(stty -g); "$@"; code=$?; [ "$before" = "$(stty -g)" ] && echo "same tty, code $code"; read _';
  return { box, pi: openProgram(box, "sh", ["-c", script, "sh", process.execPath, PI, ...args]) };
}

async function expectRestored(pi: TestTerminal, code: number) {
  await pi.waitFor(`same tty, code ${code}`);
  expect(pi.emulator.buffer.active.type).toBe("normal");
  expect(pi.emulator.modes).toMatchObject({
    bracketedPasteMode: false,
    mouseTrackingMode: "none",
    wraparoundMode: true,
  });
  const output = pi.output();
  expect(output.lastIndexOf("\x1b[?25h")).toBeGreaterThan(output.lastIndexOf("\x1b[?25l"));
}

const signal = (name: NodeJS.Signals) => async (pi: TestTerminal) =>
  process.kill(Number(/pid (\d+)/.exec(await enter(pi, "/pid", /pid \d+/))?.[1]), name);

test.each<[string, number, (pi: TestTerminal) => unknown]>([
  ["/quit", 0, (pi) => pi.submit("/quit")],
  ["Ctrl+D", 0, (pi) => pi.press("ctrl+d")],
  ["Ctrl+C twice", 0, (pi) => pi.press("ctrl+c", "ctrl+c")],
  ["ctx.shutdown()", 0, (pi) => pi.submit("/bye")],
  ["SIGTERM", 143, signal("SIGTERM")],
  ["SIGINT", 130, signal("SIGINT")],
])("%s ends the session, restores the terminal and leaves the conversation on it", async (_, code, leave) => {
  const { pi, box } = await startInShell();
  await pi.waitFor(READY);
  await enter(pi, "hello", "A reply to keep");
  await leave(pi);
  await expectRestored(pi, code);
  expect(pi.scrollback()).toMatch(/A reply to keep[\s\S]*To continue: pi --session [\da-f-]{36}/);
  expect(existsSync(`${box.project}/shut-down`)).toBe(true);
});

test("the terminal is restored when an extension ends the process", async () => {
  const { pi } = await startInShell();
  await pi.waitFor(READY);
  pi.submit("/die");
  await expectRestored(pi, 7);
});

test("a start that fails restores the terminal and leaves its error there", async () => {
  const { pi } = await startInShell(["--session", "no-such-session"]);
  await expectRestored(pi, 1);
  expect(pi.screen()).toMatch(/error: .*no-such-session/);
});

test("a hang-up ends the session", async () => {
  const { pi, box } = await startPi({ agent: { "extensions/notes.ts": NOTES_SHUTDOWN } });
  process.kill(pi.pid, "SIGHUP");
  expect((await pi.exited).exitCode).toBe(129);
  expect(existsSync(`${box.project}/shut-down`)).toBe(true);
});

test("Ctrl+Z suspends, and fg brings the screen back", async () => {
  const { box } = await prepare();
  const shell = openProgram(box, "bash", ["--norc", "-i"]);
  shell.type(`'${process.execPath}' '${PI}'\r`);
  await shell.waitFor(READY);
  shell.type("kept");
  shell.press("ctrl+z");
  await shell.waitFor("Stopped");
  shell.type("fg\r");
  await shell.waitFor(/─\n kept\n─/);
  shell.press("ctrl+c", "ctrl+c");
  await shell.waitForGone(READY);
});
