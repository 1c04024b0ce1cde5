import { appendFileSync, existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { usageOf } from "../../src/core/session/deferred.ts";
import { SessionManager } from "../../src/core/session/manager.ts";
import { sandbox } from "../support/sandbox.ts";
import { assistant, jsonl, linesOf, said, turn, user } from "./support.ts";

const timestamp = "2025-01-01T00:00:00.000Z";
const header = { type: "session", version: 3, id: "s1", timestamp, cwd: "/" };

function fresh() {
  const { project, root } = sandbox();
  const session = SessionManager.create(project, join(root, "sessions"));
  return { session, path: session.getSessionFile(), root };
}

function stored(content) {
  const path = join(sandbox().root, "stored.jsonl");
  writeFileSync(path, content);
  return path;
}

test("the file appears with the first prompt, private to the user, and comes back if it is deleted", () => {
  const { session, path } = fresh();
  session.appendModelChange("p", "m");
  expect(existsSync(path)).toBe(false);
  turn(session, "one");
  expect(statSync(path).mode & 0o777).toBe(0o600);
  rmSync(path);
  turn(session, "two");
  expect(SessionManager.open(path).getEntries()).toEqual(session.getEntries());
});

test("a torn last line costs that line, with one warning", () => {
  const { session, path } = fresh();
  turn(session, "one");
  appendFileSync(path, '{"type":"message","id":"ab');
  const resumed = SessionManager.open(path);
  expect(resumed.takeWarnings()).toMatchObject([{ path, line: 4 }]);
  turn(resumed, "two");
  const again = SessionManager.open(path);
  expect(said(again)).toEqual(["one", "re one", "two", "re two"]);
  expect(again.takeWarnings()).toEqual([]);
});

test("a file cut at any byte keeps every whole line and can be continued", () => {
  const { session, path } = fresh();
  for (const prompt of ["один", "二", "🙂"]) turn(session, prompt);
  const whole = readFileSync(path);
  fc.assert(
    fc.property(fc.integer({ min: whole.indexOf("\n"), max: whole.length }), (cut) => {
      writeFileSync(path, whole.subarray(0, cut));
      turn(SessionManager.open(path), "after");
      const intact =
        whole
          .subarray(0, cut + 1)
          .toString()
          .split("\n").length - 2;
      expect(said(SessionManager.open(path))).toEqual([...said(session).slice(0, intact), "after", "re after"]);
    }),
    { seed: 2 },
  );
});

test("a damaged line in the middle does not cut off what precedes it", () => {
  const { session, path } = fresh();
  turn(session, "one");
  turn(session, "two");
  writeFileSync(path, `${linesOf(path).with(2, "\0\0\0").join("\n")}\n`);
  const resumed = SessionManager.open(path);
  expect(said(resumed)).toEqual(["one", "two", "re two"]);
  expect(resumed.takeWarnings()).toMatchObject([{ line: 3 }]);
});

test("lines of any JSON never crash or hang a reader", async () => {
  const path = stored("");
  const ids = fc.constantFrom("a", "b", null, 7);
  const type = fc.constantFrom(
    "message",
    "label",
    "compaction",
    "session_info",
    "context_edit",
    "custom_message",
    "other",
  );
  const value = fc.jsonValue({ maxDepth: 1 });
  const entry = fc.record(
    { type, id: ids, parentId: ids, message: value, name: value, timestamp: value },
    { requiredKeys: [] },
  );
  await fc.assert(
    fc.asyncProperty(fc.array(fc.oneof(entry, value)), async (lines) => {
      writeFileSync(path, jsonl([header, ...lines]));
      const session = SessionManager.open(path);
      session.getTree();
      session.appendMessage(user("last"));
      expect(session.buildSessionContext().messages.at(-1)).toEqual(user("last"));
      expect(await SessionManager.listAll(join(path, ".."))).toHaveLength(1);
    }),
    { seed: 3 },
  );
});

test("a byte-order mark, CRLF and blank lines change nothing", () => {
  const { session, path } = fresh();
  turn(session, "one");
  const resaved = SessionManager.open(stored(`\ufeff${linesOf(path).join("\r\n\r\n")}`));
  expect(resaved.getEntries()).toEqual(session.getEntries());
  expect(resaved.takeWarnings()).toEqual([]);
});

test("entries and fields that Pier does not know survive a resume and a fork", () => {
  const alien = { type: "hologram", id: "b", parentId: "a", timestamp, depth: [1, 2] };
  const first = { type: "message", id: "a", parentId: null, timestamp, message: user("one"), mood: "calm" };
  const path = stored(jsonl([header, first, alien]));
  turn(SessionManager.open(path), "two");
  const fork = SessionManager.forkFrom(path, "/", join(path, "../forks"));
  expect(linesOf(fork.getSessionFile()).slice(1)).toEqual(linesOf(path).slice(1));
  expect(said(fork)).toEqual(["one", "two", "re two"]);
  expect(fork.getEntries().slice(0, 2)).toEqual([first, alien]);
});

test("a version 1 file is upgraded by the first write, not by reading", () => {
  const messages = [user("old"), user("kept"), { role: "hookMessage", content: "hook" }];
  const compaction = { type: "compaction", timestamp, summary: "summary", firstKeptEntryIndex: 2, tokensBefore: 1 };
  const old = jsonl([
    { ...header, version: undefined },
    ...messages.map((message) => ({ type: "message", timestamp, message })),
    compaction,
  ]);
  const path = stored(old);
  const [session, rival] = [SessionManager.open(path), SessionManager.open(path)];
  expect(session.buildSessionContext().messages.map(({ role }) => role)).toEqual([
    "compactionSummary",
    "user",
    "custom",
  ]);
  expect(readFileSync(path, "utf8")).toBe(old);
  turn(rival, "rival");
  turn(session, "new");
  expect(JSON.parse(linesOf(path)[0]).version).toBe(3);
  expect(said(SessionManager.open(path))).toEqual(["summary", "kept", "hook", "new", "re new"]);
  expect(readFileSync(path, "utf8")).toContain("re rival");
});

test.each([
  [jsonl([{ ...header, version: 4 }]), "version 4 session"],
  ["my notes\n", "not a session file"],
])("a file that cannot be continued is refused and left alone: %#", (content, message) => {
  const path = stored(content);
  expect(() => SessionManager.open(path)).toThrow(message);
  expect(readFileSync(path, "utf8")).toBe(content);
});

describe("two writers", () => {
  test("turns that are taken one after the other form one conversation", () => {
    const { session, path } = fresh();
    turn(session, "one");
    turn(SessionManager.open(path), "two");
    expect(session.catchUp()).toBe(true);
    turn(session, "three");
    expect(session.catchUp()).toBe(false);
    expect(said(SessionManager.open(path))).toEqual(["one", "re one", "two", "re two", "three", "re three"]);
  });

  test("turns that overlap become two whole branches, and the user is told", () => {
    const { session, path } = fresh();
    turn(session, "one");
    const other = SessionManager.open(path);
    other.appendMessage(user("theirs"));
    expect(session.catchUp()).toBe(false);
    session.appendMessage(user("ours"));
    const theirLeaf = other.appendMessage(assistant("re theirs"));
    session.appendMessage(assistant("re ours"));
    expect(session.takeWarnings()[0].message).toContain("another branch");
    const reopened = SessionManager.open(path);
    expect(said(reopened).slice(2)).toEqual(["ours", "re ours"]);
    reopened.branch(theirLeaf);
    expect(said(reopened).slice(2)).toEqual(["theirs", "re theirs"]);
  });
});

describe("a large session, whose messages stay on disk until they are read", () => {
  function large() {
    const made = fresh();
    for (let index = 0; index < 60; index++)
      turn(made.session, `prompt ${index}`, `é${index} `.repeat(index === 7 ? 200_000 : 15_000));
    made.session.appendCompaction("summary", made.session.getEntries()[0].id, 1);
    return made;
  }

  test("reads the same as a small one, in any order, even after the file is deleted", () => {
    const { session, path } = large();
    const resumed = SessionManager.open(path);
    rmSync(path);
    expect(resumed.getEntries().map(usageOf)).toEqual(session.getEntries().map(({ message }) => message?.usage));
    expect(JSON.stringify(resumed.getEntries().reverse())).toBe(JSON.stringify(session.getEntries().reverse()));
  });

  test("keeps unknown fields in a fork, and marks a message that turns out to be damaged", () => {
    const { path, root } = large();
    const lines = linesOf(path);
    lines[2] = lines[2].replace(/}$/, ',"extra":{"kept":true}}');
    lines[4] = lines[4].replace('"content":[', '"content":');
    writeFileSync(path, `${lines.join("\n")}\n`);
    expect(said(SessionManager.open(path))[4]).toContain("damaged");
    expect(linesOf(SessionManager.forkFrom(path, root, root).getSessionFile())[2]).toBe(lines[2]);
  });

  test("a fork joins the entries around a line that was lost", () => {
    const { path, root } = large();
    const lines = linesOf(path);
    writeFileSync(path, `${lines.with(4, "lost").join("\n")}\n`);
    const copied = linesOf(SessionManager.forkFrom(path, root, root).getSessionFile());
    expect(JSON.parse(copied[4])).toEqual({ ...JSON.parse(lines[5]), parentId: JSON.parse(lines[3]).id });
  });
});

test("the list has each session's name, first prompt and size, latest activity first", async () => {
  const { project, root } = sandbox();
  const at = (day, id, message) => ({
    type: "message",
    id,
    parentId: null,
    timestamp: `2025-01-0${day}T00:00:00.000Z`,
    message,
  });
  const result = { role: "toolResult", content: [{ type: "text", text: "noise" }] };
  const named = { type: "session_info", id: "n", parentId: "c", timestamp, name: "Named" };
  writeFileSync(
    join(root, "a.jsonl"),
    jsonl([
      { ...header, cwd: project },
      at(2, "a", user("hello")),
      at(5, "b", assistant("hi")),
      at(6, "c", result),
      named,
    ]),
  );
  writeFileSync(join(root, "b.jsonl"), jsonl([{ ...header, id: "s2", cwd: project }, at(3, "a", user("later file"))]));
  writeFileSync(join(root, "c.jsonl"), jsonl([{ ...header, id: "elsewhere" }]));
  writeFileSync(join(root, "d.jsonl"), "not a session\n");
  expect(await SessionManager.list(project, root)).toMatchObject([
    {
      id: "s1",
      name: "Named",
      firstMessage: "hello",
      messageCount: 3,
      allMessagesText: "hello hi",
      modified: new Date("2025-01-05"),
    },
    { id: "s2", firstMessage: "later file" },
  ]);
  expect(await SessionManager.listAll(root)).toHaveLength(3);
});
