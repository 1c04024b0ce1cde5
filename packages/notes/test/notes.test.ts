import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { createTestAgent, type TestAgentOptions } from "pier-agent/testing";

async function start(t: TestContext, options: TestAgentOptions = {}) {
  const agentFiles = { "settings.json": { compaction: { keepRecentTokens: 1 } }, ...options.agentFiles };
  const agent = await createTestAgent({ replies: () => "ok", ...options, agentFiles });
  t.after(() => agent.close());
  return {
    agent,
    sent: () =>
      agent.requests
        .at(-1)
        .messages.map(({ text }) => text)
        .join("\n"),
  };
}

test("notes survive repeated compaction word for word, until they are removed", async (t) => {
  const { agent, sent } = await start(t);
  const rule = 'Never touch "db/*"\n  <even> in tests';
  await agent.runCommand("notes", `constraint ${rule}`);
  await agent.callTool("note_add", { text: "the port is 8417" });
  for (const round of [1, 2]) {
    await agent.prompt(`work ${round}`);
    await agent.session.compact();
  }
  await agent.prompt("go on");
  assert.ok(sent().includes(`[t1, constraint by the user] ${rule}\n[t2, note by the agent] the port is 8417`));

  await agent.callTool("note_remove", { id: "t2" });
  await agent.session.compact();
  await agent.prompt("and on");
  assert.doesNotMatch(sent(), /8417/);
});

test("notes follow branches", async (t) => {
  const { agent } = await start(t);
  const listed = () => agent.runCommand("notes").then(() => agent.notifications.at(-1).message);
  await agent.runCommand("notes", "add shared");
  await agent.prompt("one way");
  await agent.runCommand("notes", "add only here");
  await agent.prompt("further");
  const tip = agent.session.sessionManager.getLeafId();
  await agent.session.navigateTree(agent.session.getUserMessagesForForking()[0].entryId);
  assert.equal(await listed(), "[t1, note by the user] shared");
  await agent.session.navigateTree(tip);
  assert.match(await listed(), /only here/);
});

test("the agent cannot remove what the user wrote", async (t) => {
  const { agent } = await start(t);
  await agent.runCommand("notes", "constraint no pushes");
  await agent.runCommand("notes", "remember no pushes");
  for (const id of ["t1", "p1"])
    assert.match((await agent.callTool("note_remove", { id })).text, /only they can remove/);
});

test("project notes outlive the session, and the rarer word ranks first", async (t) => {
  const { agent } = await start(t);
  const texts = ["The Café deploy needs a VPN", "deploy on Fridays is banned", "deploy logs are in /var", "unrelated"];
  await Promise.all(texts.map((text) => agent.callTool("note_add", { text, kind: "project" })));
  await agent.runtime.newSession();
  const lines = (await agent.callTool("note_search", { query: "deploy cafe" })).text.split("\n");
  assert.equal(lines.length, 3);
  assert.match(lines[0], /VPN/);
});

test("a damaged or newer notebook is refused and kept", async (t) => {
  const { agent } = await start(t);
  await agent.runCommand("notes", "remember x");
  const folder = join(agent.agentDir, "pier/notes");
  const path = join(folder, readdirSync(folder)[0]);
  for (const [content, complaint] of [
    ["{ torn", /damaged/],
    ['{"version":2}', /version 2/],
  ]) {
    writeFileSync(path, content);
    assert.match((await agent.callTool("note_add", { text: "y", kind: "project" })).text, complaint);
    assert.equal(readFileSync(path, "utf8"), content);
  }
});

test("limits hold, and a project cannot loosen them", async (t) => {
  const { agent } = await start(t, { agentFiles: { "config/notes.yaml": "maxTaskChars: 5" } });
  assert.equal((await agent.callTool("note_add", { text: "1234" })).isError, false);
  assert.match((await agent.callTool("note_add", { text: "56" })).text, /limited to 5/);

  const loose = await start(t, { files: { ".pi/config/notes.yaml": "# more\nmaxNoteChars: 9000" } });
  assert.match(
    (await loose.agent.callTool("note_add", { text: "x" })).text,
    /notes\.yaml:2:1: maxNoteChars cannot loosen/,
  );
});
