import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sandboxWithModel } from "../support/model.ts";
import { startRpc } from "../support/rpc.ts";
import { writeTree } from "../support/sandbox.ts";

/** The model answers with every prompt that it was shown. */
const recite = ({ messages }) =>
  messages
    .filter(({ role }) => role === "user")
    .map(({ text }) => text)
    .join("+");

async function setUp(script = recite) {
  const { box, model } = await sandboxWithModel(script);
  const dir = join(box.agentDir, "sessions");
  return {
    box,
    model,
    ask: async (prompt, args = [], options = {}) => (await box.ok(["-p", prompt, ...args], options)).stdout.trim(),
    files: () =>
      (existsSync(dir) ? readdirSync(dir, { recursive: true }) : [])
        .filter((name) => name.endsWith(".jsonl"))
        .map((name) => join(dir, name)),
  };
}

test("-c, --session, --session-id and --fork each reach the right conversation", async () => {
  const { box, ask, files } = await setUp();
  await ask("none", ["--no-session"]);
  expect(files()).toEqual([]);
  await ask("a", ["--session-id", "alpha", "--name", "First"]);
  const [alpha] = files();
  expect(alpha).toMatch(new RegExp(`/--${box.project.slice(1).replaceAll("/", "-")}--/[\\dT-]+Z_alpha.jsonl$`));
  expect(readFileSync(alpha, "utf8")).toContain('"name":"First"');
  expect(await ask("b")).toBe("b");
  expect(await ask("c", ["-c"])).toBe("b+c");
  expect(await ask("d", ["--session", "alp"])).toBe("a+d");
  expect(await ask("e", ["--fork", alpha, "--session-id", "alpine"])).toBe("a+d+e");
  expect(await ask("f", ["--session-id", "alpha"])).toBe("a+d+f");
  for (const [args, code] of [
    [["--session", "alp"], "AMBIGUOUS_SESSION"],
    [["--session", "zzz"], "SESSION_NOT_FOUND"],
    [["--session-id", "../x"], "BAD_SESSION_ID"],
    [["--fork", "alpha", "--session-id", "alpine"], "SESSION_EXISTS"],
  ]) {
    expect(await box.run(["-p", "x", ...args])).toMatchObject({ code: 1, stderr: expect.stringContaining(code) });
  }
});

test("projects that share a session folder keep their own conversations, and a session runs where it began", async () => {
  const { box, ask, model } = await setUp();
  const other = writeTree(join(box.root, "other"), {});
  const shared = ["--session-dir", join(box.root, "shared")];
  await ask("here", shared);
  await ask("there", [...shared, "--session-id", "there"], { cwd: other });
  expect(await ask("again", [...shared, "-c"])).toBe("here+again");
  await ask("back", [...shared, "--session", "there"]);
  expect(model.requests.at(-1).system).toContain(other);
  rmSync(other, { recursive: true });
  expect((await box.run(["-p", "x", ...shared, "--session", "there"])).stderr).toMatch(/no longer exists[\s\S]*--fork/);
});

test("a torn last line is reported, and the conversation goes on", async () => {
  const { box, ask, files } = await setUp();
  await ask("a");
  appendFileSync(files()[0], '{"type":"message","id":"torn');
  expect(await box.ok(["-c", "-p", "b"])).toMatchObject({
    stdout: "a+b\n",
    stderr: expect.stringContaining("incomplete"),
  });
});

test("a process that stays open takes in the turn of another", async () => {
  const { box, ask } = await setUp();
  const rpc = startRpc(box);
  await rpc.prompt("a");
  await ask("b", ["-c"]);
  await rpc.prompt("c");
  await rpc.close();
  expect(await ask("d", ["-c"])).toBe("a+b+c+d");
});

test("two processes that continue a session at the same moment both keep their turn", async () => {
  let release;
  const bothAsked = new Promise((resolve) => (release = resolve));
  const { ask, files, model } = await setUp(({ index, lastText }) => ({
    text: `re ${lastText}`,
    hold: index > 0 ? bothAsked : undefined,
  }));
  await ask("a");
  const runs = [ask("b", ["-c"]), ask("c", ["-c"])];
  await model.waitForRequest(2).then(release);
  await Promise.all(runs);
  const entries = readFileSync(files()[0], "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const saying = (text) => entries.find(({ message }) => message?.content[0]?.text === text);
  for (const prompt of ["a", "b", "c"]) expect(saying(`re ${prompt}`).parentId).toBe(saying(prompt).id);
});

test("a session folder that cannot be written is an error before any request", async () => {
  const { box, model } = await sandboxWithModel(["never"]);
  box.writeProject({ file: "" });
  const { code, stderr } = await box.run(["--session-dir", "file", "-p", "hi"]);
  expect([code, model.requests]).toEqual([1, []]);
  expect(stderr).toMatch(/^error: the conversation cannot be saved.*\n.*--no-session\n$/);
});

test("an entry that is not JSON fails for its author, even before the session has a file", async () => {
  const { box } = await sandboxWithModel(["answer"]);
  box.writeAgent({ "extensions/x.ts": `export default (pi) => pi.on("session_start", () => pi.appendEntry("x", 1n))` });
  expect(await box.ok(["-p", "hi"])).toMatchObject({ stdout: "answer\n", stderr: expect.stringContaining("x.ts") });
});
