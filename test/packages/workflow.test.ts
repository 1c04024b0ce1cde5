import { expect, test } from "vitest";
import { sandboxWithModel } from "../support/model.ts";

const bash = (id: string, command: string, more = {}) => ({ id, tool: "bash", args: { command }, ...more });

async function setUp(steps: object[], replies: Parameters<typeof sandboxWithModel>[0] = []) {
  const { box, model } = await sandboxWithModel(replies);
  box.writeAgent({ "config/workflow/job.yaml": { steps } });
  await box.ok(["install", "builtin:workflow"]);
  return { box, model, workflow: (args: string) => box.run(["-p", `/workflow ${args}`]) };
}

test("after a kill, a workflow resumes without running a finished step again", async () => {
  const { box, model, workflow } = await setUp(
    [
      bash("first", "echo once >> log; echo 41"),
      { id: "think", prompt: "Add one to {{ steps.first }}" },
      bash("last", "echo {{ steps.think }} >> log"),
    ],
    [{ hold: true }, "42"],
  );
  const { child, done } = box.start(["-p", "/workflow run job"]);
  child.stdin.end();
  await model.waitForRequest(0);
  expect(await workflow("run job")).toMatchObject({ code: 1, stderr: expect.stringContaining("already running") });
  child.kill("SIGKILL");
  await done;

  expect(await workflow("run job")).toMatchObject({ code: 2, stderr: expect.stringContaining("/workflow repeat job") });
  expect(model.requests).toHaveLength(1);
  expect((await workflow("repeat job")).code).toBe(0);
  expect(model.requests[1].lastText).toBe("Add one to 41");
  expect(box.read("log")).toBe("once\n42\n");
});

test("with nobody to ask, an approval waits for its code", async () => {
  const { box, workflow } = await setUp([bash("deploy", "echo yes > deployed", { approve: true })]);
  const waiting = await workflow("run job");
  expect(waiting).toMatchObject({ code: 2, stderr: expect.stringContaining("echo yes > deployed") });
  expect((await workflow("approve job 0000")).code).toBe(2);
  expect((await workflow("skip job")).code).toBe(1);
  expect(() => box.read("deployed")).toThrow();
  expect((await workflow(/approve job \w+/.exec(waiting.stderr)[0])).code).toBe(0);
  expect(box.read("deployed")).toBe("yes\n");
});

test("a project's workflow needs trust", async () => {
  const { box, workflow } = await setUp([bash("a", "true")]);
  box.writeProject({ ".pi/config/workflow/theirs.yaml": { steps: [bash("a", "true")] } });
  expect(await workflow("run theirs")).toMatchObject({ code: 1, stderr: expect.stringContaining("no workflow") });
  await box.ok(["--approve", "-p", "/workflow run theirs"]);
});
