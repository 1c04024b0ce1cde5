import { rmSync, statSync } from "node:fs";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { execCommand } from "../../src/core/exec.ts";
import { createLocalBashOperations } from "../../src/core/tools/shell/local.ts";
import { executeBashWithOperations } from "../../src/core/tools/shell/user-bash.ts";
import { isRunning, toolsIn } from "./support.ts";

test("a failure is a result that has the output and the exit code", async () => {
  const { call, text } = toolsIn();
  expect(await call("bash", { command: "echo oops >&2; exit 3" })).toMatchObject({
    content: [{ text: "oops\n\nCommand exited with code 3" }],
    structuredContent: { output: "oops\n", exit_code: 3 },
    isError: true,
  });
  expect(await text("bash", { command: "kill -9 $$" })).toBe("Command exited with code 137");
  expect(await text("bash", { command: "cat" })).toBe("(no output)");
});

test.each([
  ["many lines", "seq 300000", /^298001\n[\s\S]*300000\n\n\[Only the last 2000 of 300000 lines/, 1_988_895],
  ["one line", "head -c 3000000 /dev/zero | tr '\\0' x; printf END", /^x+END\n\n\[Only the last 50.0KB/, 3_000_003],
])("output of %s is cut to its end and saved whole", async (_name, command, shown, size) => {
  const { content, details } = await toolsIn().call("bash", { command });
  onTestFinished(() => rmSync(details.fullOutputPath));
  expect(content[0].text).toMatch(shown);
  expect(statSync(details.fullOutputPath)).toMatchObject({ size, mode: 0o100600 });
});

test("an abort ends children, orphans, those in a new session and those that ignore SIGTERM", async () => {
  const { call } = toolsIn();
  const abort = new AbortController();
  const detach = `${process.execPath} -e 'console.log(child_process.spawn("sleep", ["99"], { detached: true }).pid)'`;
  const command = `sleep 99 & echo $!; (sleep 99 & echo $!); (trap '' TERM; ${detach} & sleep 99) & echo $!; wait`;
  let pids = [];
  const result = call("bash", { command }, abort.signal, ({ content }) => {
    pids = content[0].text.trim().split("\n").map(Number);
    if (pids.length === 4) abort.abort();
  });
  await expect(result).rejects.toThrow("Command aborted");
  await expect.poll(() => pids.filter(isRunning), { timeout: 10_000 }).toEqual([]);
});

test("a timeout keeps what was printed", async () => {
  // The clock moves only once the command has printed, however long the shell takes to start.
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => vi.useRealTimers());
  const result = toolsIn().call("bash", { command: "echo early; exec sleep 99", timeout: 1 }, undefined, () => {
    vi.advanceTimersByTime(1000);
  });
  await expect(result).rejects.toThrow("early\n\nCommand timed out after 1 seconds");
});

test("a background process neither holds up the result nor is ended by it", async () => {
  const pid = Number(await toolsIn().text("bash", { command: "sleep 99 & echo $!" }));
  expect(isRunning(pid)).toBe(true);
  process.kill(pid);
});

test("a script too long for an argument runs", async () => {
  expect(await toolsIn().text("bash", { command: `wc -c <<'END'\n${"x".repeat(300_000)}\nEND` })).toContain("300001");
});

test("the prefix runs first, and the spawn hook has the last word", async () => {
  const spawnHook = (spawn) => ({ ...spawn, env: { ...spawn.env, B: "hook" } });
  expect(
    await toolsIn({}, { bash: { commandPrefix: "A=prefix", spawnHook } }).text("bash", { command: "echo $A $B" }),
  ).toBe("prefix hook\n");
});

test("a user's command arrives as plain text, and cancelling it is not an error", async () => {
  const abort = new AbortController();
  const options = { signal: abort.signal, onChunk: () => abort.abort() };
  const result = await executeBashWithOperations(
    "printf '\\033[31mred\\033[0m'; sleep 99",
    "/",
    createLocalBashOperations(),
    options,
  );
  expect(result).toEqual({ output: "red", cancelled: true, truncated: false, exitCode: undefined });
});

describe("pi.exec", () => {
  test("passes arguments without a shell and keeps the streams apart", async () => {
    const result = await execCommand("sh", ["-c", 'echo "$0"; echo err >&2; exit 2', "$(id) *"], "/");
    expect(result).toEqual({ stdout: "$(id) *\n", stderr: "err\n", code: 2, killed: false, truncated: false });
  });

  test("reports a missing program, a timeout and too much output", async () => {
    expect(await execCommand("/no/such/program", [], "/")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("ENOENT"),
    });
    expect(await execCommand("sleep", ["99"], "/", { timeout: 20 })).toMatchObject({ code: 143, killed: true });
    expect(await execCommand("yes", [], "/", { maxBuffer: 4 })).toMatchObject({
      stdout: "y\ny\n",
      killed: true,
      truncated: true,
    });
  });
});
