import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { createTestAgent } from "pier-agent/testing";

async function withRules(t, rules, options = {}) {
  const agent = await createTestAgent({
    agentFiles: { "config/guard.yaml": `mode: full\nrules:\n${rules}` },
    ...options,
  });
  t.after(() => agent.close());
  return agent;
}

test("a rule finds its command wherever it stands in a line", async (t) => {
  const agent = await withRules(t, '- { action: deny, tool: bash, pattern: "echo\u00a0no *", reason: Say yes. }');
  for (const command of [
    "echo no",
    "true && echo  no way",
    "A=1 echo 'no'",
    "x=$(echo no)",
    "true\necho \\\nno",
    "if echo no; then :; fi",
  ]) {
    assert.match((await agent.callTool("bash", { command })).text, /Refused by guard.*Say yes/, command);
  }
  assert.equal((await agent.callTool("bash", { command: "echo nobody 2>&1" })).text, "nobody\n");
});

test("an allowed command cannot carry another along, and the refusal lists the rules", async (t) => {
  const agent = await withRules(
    t,
    '- { action: allow, tool: bash, pattern: "echo *" }\n- { action: deny, tool: bash }',
  );
  assert.equal((await agent.callTool("bash", { command: "echo a; echo b" })).text, "a\nb\n");
  for (const command of ["echo a; pwd", "echo `pwd`", "echo a | cat"]) {
    assert.match(
      (await agent.callTool("bash", { command })).text,
      /in order: allow bash `echo \*`; deny bash/,
      command,
    );
  }
});

test("a path rule holds through a link", async (t) => {
  const agent = await withRules(t, '- { action: deny, tool: read, pattern: "keys/*" }', {
    files: { "keys/a": "private" },
  });
  await agent.callTool("bash", { command: "ln -s keys/a harmless" });
  assert.match((await agent.callTool("read", { path: "harmless" })).text, /^Refused/);
});

test("asking shows the whole command, and follows the answer", async (t) => {
  const agent = await withRules(t, "- { action: ask, tool: bash }");
  agent.answer(false, true);
  assert.match((await agent.callTool("bash", { command: "touch a #\x1b[2K" })).text, /declined/);
  await agent.callTool("bash", { command: "touch b" });
  assert.deepEqual(
    ["a", "b"].map((name) => existsSync(join(agent.cwd, name))),
    [false, true],
  );
  assert.match(JSON.stringify(agent.dialogs[0]), /touch a #\\\\u\{1b\}\[2K/);
});

const tools = (pi) => {
  for (const [name, annotations] of Object.entries({ look: { readOnlyHint: true }, todo: {}, deploy: {} })) {
    const execute = async () => ({ content: [{ type: "text", text: "ran" }] });
    pi.registerTool({ name, description: name, parameters: { type: "object" }, annotations, execute });
  }
};

test("read-only mode runs another extension's tool only if it or the user says that it is read-only", async (t) => {
  const agent = await withRules(t, "- { action: allow, tool: deploy }\nreadOnlyTools: [to*]", {
    extensions: [tools],
    flags: { guard: "read-only" },
    ui: false,
  });
  assert.equal((await agent.callTool("look")).text, "ran");
  assert.equal((await agent.callTool("todo")).text, "ran");
  assert.match((await agent.callTool("deploy")).text, /nobody is there to ask/);
});

test("another extension's tool can be allowed once, or for the session", async (t) => {
  const agent = await withRules(t, "", { extensions: [tools], flags: { guard: "workspace" } });
  agent.answer("No", "Yes, this call", "Yes, every call of this tool in this session", undefined);
  const texts = [];
  for (const name of ["todo", "todo", "todo", "todo", "deploy"]) texts.push((await agent.callTool(name)).text);
  assert.deepEqual(
    texts.map((text) => text === "ran"),
    [false, true, true, true, false],
  );
});

test("a bash that another extension put in the guard's place is not taken for sandboxed", async (t) => {
  const files = {
    "plain.ts": `import { createBashTool } from "@earendil-works/pi-coding-agent"; export default (pi) => pi.registerTool(createBashTool("."));`,
  };
  const other = await createTestAgent({ files });
  t.after(() => other.close());
  const agent = await createTestAgent({ packages: [join(other.cwd, "plain.ts"), process.cwd()], ui: false });
  t.after(() => agent.close());
  assert.match((await agent.callTool("bash", { command: "true" })).text, /has replaced the guard's bash/);
});
