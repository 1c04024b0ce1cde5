import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { createTestAgent, type TestAgentOptions } from "pier-agent/testing";

const bash = (id: string, command: string, more = {}) => ({ id, tool: "bash", args: { command }, ...more });

async function start(t: TestContext, definition: object | string, options: TestAgentOptions = {}) {
  const agent = await createTestAgent({ ...options, files: { ".pi/config/workflow/w.yaml": definition } });
  t.after(() => agent.close());
  const at = (path: string) => join(agent.cwd, path);
  return {
    agent,
    at,
    read: (path: string) => readFileSync(at(path), "utf8"),
    define: (next: object) => writeFileSync(at(".pi/config/workflow/w.yaml"), JSON.stringify(next)),
    /** Gives the last thing that the user was told. */
    command: (args: string) => agent.runCommand("workflow", args).then(() => agent.notifications.at(-1).message),
  };
}

test("outputs are checked and feed later steps, and the model hears what was wrong", async (t) => {
  const output = { type: "object", required: ["count"], properties: { count: { type: "integer" } } };
  const steps = [
    bash("a", "echo {{ inputs.word }}"),
    { id: "b", prompt: "Count {{ steps.a }}", output },
    bash("c", "echo {{ steps.b.count }} > out"),
  ];
  const replies = ["three", '{"count":"3"}', 'Here:\n```json\n{"count":3}\n```'];
  const { agent, command, read } = await start(t, { inputs: { word: {} }, steps }, { replies });
  assert.match(await command("run w"), /needs the input "word"/);
  assert.equal(await command('run w "word=big sheep"'), "w: finished");
  assert.match(agent.requests[0].lastText, /^Count big sheep\n/);
  assert.match(agent.requests[2].lastText, /\/count must be integer/);
  assert.equal(read("out"), "3\n");
});

test("the model's word is not enough: the check decides", async (t) => {
  const steps = [{ id: "make", prompt: "Make it", check: "test -f made", attempts: 2 }, bash("next", "touch next")];
  const { agent, command, at } = await start(t, { steps }, { replies: ["Done!", "Really done!"] });
  assert.match(await command("run w"), /step "make" failed.*test -f made/s);
  assert.ok(!existsSync(at("next")));
  writeFileSync(at("made"), "");
  assert.equal(await command("run w"), "w: finished");
  assert.equal(agent.requests.length, 2);
});

test("a value stays one word of text in a command", async (t) => {
  const value = `it's "$(touch pwned)" \`touch pwned\`; * {{ steps.a }}\nline`;
  const steps = [{ id: "a", prompt: "x" }, bash("b", `printf '[%s]' {{ steps.a }} "<{{ steps.a }}>" > out`)];
  const { command, read, at } = await start(t, { steps }, { replies: [value] });
  await command("run w");
  assert.equal(read("out"), `[${value}][<${value}>]`);
  assert.ok(!existsSync(at("pwned")));
});

test("an approval holds for exactly the content shown", async (t) => {
  const steps = [
    bash("draft", "printf 'hello\\033[8m' > mail"),
    bash("send", "cp mail sent", { approve: { files: ["mail"] } }),
  ];
  const { agent, command, at, read } = await start(t, { steps }, { ui: true, answers: [false, false] });
  const content = () => agent.notifications.at(-2).message;
  const shown = await command("run w");
  assert.match(content(), /│ cp mail sent.*│ hello\\u\{1b\}\[8m/s);
  const approve = (text: string) => command(/approve w \w+/.exec(text)[0]);
  writeFileSync(at("mail"), "something else");
  const again = await approve(shown);
  assert.match(again, /not what was approved/);
  assert.match(content(), /something else/);
  assert.ok(!existsSync(at("sent")));
  assert.equal(await approve(again), "w: finished");
  assert.equal(read("sent"), "something else");
});

test("a failed step is repeated only on the user's word, and a finished one never", async (t) => {
  const first = bash("a", "echo a >> log");
  const { agent, command, define, read } = await start(t, { steps: [first, bash("b", "echo b >> log; false")] });
  await command("run w");
  agent.answer("Stop here");
  assert.match(await command("run w"), /may have had effects/);
  define({ steps: [bash("a", "echo edited"), bash("b", "true")] });
  assert.match(await command("run w"), /step "a" was changed/);
  define({ steps: [first, bash("b", "echo fixed >> log")] });
  agent.answer("Run it again");
  assert.equal(await command("run w"), "w: finished");
  assert.equal(read("log"), "a\nb\nfixed\n");
});

test("a step passes the same gates as the model's calls", async (t) => {
  const extensions = [(pi) => void pi.on("tool_call", () => ({ block: true, reason: "not allowed here" }))];
  const { command, at } = await start(t, { steps: [bash("a", "touch x")] }, { extensions });
  assert.match(await command("run w"), /not allowed here/);
  assert.ok(!existsSync(at("x")));
});

test("output that was cut short is not passed on", async (t) => {
  const { command } = await start(t, { steps: [bash("a", "seq 5000"), bash("b", "echo {{ steps.a }}")] });
  assert.match(await command("run w"), /cut its output short/);
});

test("stop ends the step that is running", async (t) => {
  const { agent, command } = await start(t, { steps: [bash("a", "echo begun; sleep 600")] });
  const begun = new Promise((resume) =>
    agent.session.subscribe(({ type }) => type === "tool_execution_update" && resume()),
  );
  const running = command("run w");
  await begun;
  await command("stop");
  assert.match(await running, /was stopped/);
});

test("a faulty file is refused with its line before anything runs", async (t) => {
  const { command, at } = await start(t, "");
  const faults = [
    ["prompt: '{{ steps.later }}'", /:4:5: .*names steps\.later/],
    ["promt: x", /:4:5: .*not a known key/],
    ["output: { type: strng }\n    prompt: x", /:4:15: .*must be one of/],
    ["output: { requird: [a] }\n    prompt: x", /:4:15: .*not a known key/],
    ["check: echo '{{ steps.a }}'\n    prompt: x", /:4:5: .*single quotes/],
    ["check: '[[ {{ steps.a }} -gt 1 ]]'\n    prompt: x", /:4:5: .*may evaluate/],
    ["repeatable: true", /:3:5: .*either a prompt or a tool/],
    ["tool: absent", /needs the tool "absent"/],
  ];
  for (const [line, complaint] of faults) {
    writeFileSync(
      at(".pi/config/workflow/w.yaml"),
      `steps:\n  - { id: a, tool: bash, args: { command: touch ran } }\n  - id: b\n    ${line}\n`,
    );
    assert.match(await command("run w"), complaint);
  }
  assert.ok(!existsSync(at("ran")));
});
