import { expect, test } from "vitest";
import { sandboxWithModel } from "../support/model.ts";

test("a note is intact after a compaction in the middle of a task, and after a resume", async () => {
  const note = 'Keep  "v2" of the API\n\tbyte for byte ✓';
  const { box, model } = await sandboxWithModel([
    { toolCalls: [{ name: "note_add", arguments: { text: note, kind: "constraint" } }] },
    { toolCalls: [{ name: "bash", arguments: { command: "seq 100" } }], usage: { input: 127_000, output: 1 } },
    "A summary that forgets it.",
    "done",
    "resumed",
  ]);
  box.writeAgent({ "settings.json": { compaction: { keepRecentTokens: 10 } } });
  await box.ok(["install", "builtin:notes"]);
  await box.ok(["-p", "refactor"]);
  await box.ok(["-c", "-p", "go on"]);
  for (const index of [3, 4]) {
    const [summary, notes] = model.requests[index].messages;
    expect(summary.text).toContain("forgets it");
    expect(notes.text).toContain(note);
  }
});

test("project notes pass from one run to the next, and not to another project", async () => {
  const search = { toolCalls: [{ name: "note_search", arguments: { query: "staging" } }] };
  const { box } = await sandboxWithModel((request) =>
    request.messages.at(-1).role === "tool" ? request.lastText : search,
  );
  await box.ok(["install", "builtin:notes"]);
  await box.ok(["-p", "/notes remember Staging is reset on Mondays"]);
  expect((await box.ok(["-p", "look"])).stdout).toContain("reset on Mondays");
  expect((await box.ok(["-p", "look"], { cwd: box.home })).stdout).toContain("no notes yet");
});

test("a task note with no conversation to keep it is not lost in silence", async () => {
  const { box } = await sandboxWithModel(["ok"]);
  await box.ok(["install", "builtin:notes"]);
  expect((await box.run(["-p", "/notes add early"])).stderr).toContain("not kept");
  await box.ok(["-p", "go"]);
  await box.ok(["-c", "-p", "/notes add later"]);
  expect((await box.ok(["-c", "-p", "/notes"])).stderr).toContain("later");
});
