import fc from "fast-check";
import { expect, test } from "vitest";
import { convertToLlm } from "../../src/core/messages.ts";
import { SessionManager } from "../../src/core/session/manager.ts";
import { sandbox } from "../support/sandbox.ts";
import { linesOf, said, turn, user } from "./support.ts";

test("moving to another branch keeps the one that was left", () => {
  const session = SessionManager.inMemory();
  const [, fork] = turn(session, "one");
  const [, left] = turn(session, "two");
  session.branchWithSummary(fork, "tried two");
  turn(session, "three");
  expect(said(session)).toEqual(["one", "re one", "tried two", "three", "re three"]);
  expect(session.getChildren(fork)).toMatchObject([{ type: "message" }, { type: "branch_summary", fromId: left }]);
  session.branch(left);
  expect(said(session)).toEqual(["one", "re one", "two", "re two"]);
  expect(() => session.branch("nope")).toThrow("no entry nope");
});

test("compaction replaces old messages for the model, keeps them in the tree, and carries the prompt over", () => {
  const session = SessionManager.inMemory();
  session.appendMessage({ role: "system", content: "rules", timestamp: 1 });
  turn(session, "one");
  const [kept] = turn(session, "two");
  session.appendCompaction("first summary", kept, 100);
  turn(session, "three");
  session.appendCompaction("second summary", kept, 100);
  expect(said(session)).toEqual(["rules", "second summary", "two", "re two", "three", "re three"]);
  session.appendCompaction("everything", null, 100);
  expect(said(session)).toEqual(["rules", "everything"]);
  expect(session.getBranch()).toHaveLength(10);
});

test("a context edit holds on its own branch only", () => {
  const session = SessionManager.inMemory();
  const [prompt, reply] = turn(session, "one");
  session.appendContextEdit(prompt, null);
  session.appendContextEdit(reply, { content: "shorter" });
  expect(session.buildSessionContext().messages).toMatchObject([{ role: "assistant", content: [{ text: "shorter" }] }]);
  session.branch(reply);
  expect(said(session)).toEqual(["one", "re one"]);
  expect(() => session.appendContextEdit(session.appendCustomEntry("state"), null)).toThrow("not an editable message");
});

test("the model and thinking level are the latest on the branch", () => {
  const session = SessionManager.inMemory();
  const [, reply] = turn(session, "one");
  session.appendThinkingLevelChange("high");
  session.appendModelChange("other", "big");
  expect(session.buildSessionContext()).toMatchObject({ thinkingLevel: "high", model: { modelId: "big" } });
  session.branch(reply);
  expect(session.buildSessionContext()).toMatchObject({ thinkingLevel: "off", model: { modelId: "scripted" } });
});

test("a clone holds one branch with its labels, and leaves the original alone", () => {
  const { project, root } = sandbox();
  const session = SessionManager.create(project, root);
  const [prompt, reply] = turn(session, "one");
  turn(session, "two");
  session.appendLabelChange(prompt, "start");
  const original = session.getSessionFile();
  const before = linesOf(original);
  const clone = SessionManager.open(session.createBranchedSession(reply));
  expect(said(clone)).toEqual(["one", "re one"]);
  expect(clone.getLabel(prompt)).toBe("start");
  expect(clone.getHeader().parentSession).toBe(original);
  expect(linesOf(original)).toEqual(before);
  expect(linesOf(clone.getSessionFile())).toHaveLength(4);
});

test("a model sees the user's commands and extensions' messages as the user's, except for `!!`", () => {
  const run = { role: "bashExecution", command: "make", output: "oops", exitCode: 2, timestamp: 1 };
  const converted = convertToLlm([
    run,
    { ...run, excludeFromContext: true },
    { role: "custom", content: "note" },
    { role: "alien" },
  ]);
  expect(converted.map(({ role }) => role)).toEqual(["user", "user"]);
  expect(converted[0].content[0].text).toMatch(/make[\s\S]*oops[\s\S]*code 2/);
});

test("any series of appends and moves reads back as the same tree", () => {
  const { project, root } = sandbox();
  const steps = fc.array(fc.tuple(fc.string({ unit: "binary" }), fc.option(fc.nat())), { minLength: 1 });
  fc.assert(
    fc.property(steps, (script) => {
      const session = SessionManager.create(project, root);
      for (const [text, target] of script) {
        const entries = session.getEntries();
        if (target !== null && entries.length > 0) session.branch(entries[target % entries.length].id);
        session.appendMessage(user(text));
      }
      const reopened = SessionManager.open(session.getSessionFile());
      expect(reopened.getTree()).toEqual(session.getTree());
      expect(said(reopened)).toEqual(said(session));
    }),
    { seed: 1, numRuns: 40 },
  );
});
