import { expect, test, vi } from "vitest";
import { sandboxWithModel } from "../support/model.ts";
import { startRpc } from "../support/rpc.ts";

const echo = (request) => `saw ${request.lastText}`;

async function connect(script = echo, files = {}, modelOptions = undefined) {
  const { box, model } = await sandboxWithModel(script, modelOptions);
  box.writeAgent(files);
  return { box, model, rpc: startRpc(box) };
}

const userTexts = async (rpc) => (await rpc.call("get_fork_messages")).messages.map(({ text }) => text);

test("a prompt is answered before its events, and the state follows", async () => {
  const { rpc } = await connect();
  expect(await rpc.call("get_last_assistant_text")).toEqual({ text: null });
  const records = await rpc.prompt("a\u2028b");
  expect(records[0]).toMatchObject({ command: "prompt", success: true, data: { disposition: "started" } });
  expect(await rpc.call("get_last_assistant_text")).toEqual({ text: "saw a\u2028b" });
  await rpc.call("set_session_name", { name: "work" });
  expect(await rpc.call("get_state")).toMatchObject({
    model: { id: "scripted" },
    isStreaming: false,
    sessionName: "work",
  });
  expect(await rpc.call("get_session_stats")).toMatchObject({ userMessages: 1, tokens: { input: 10, output: 5 } });
  expect((await rpc.call("get_messages")).messages.at(-1).role).toBe("assistant");
  const { entries, leafId } = await rpc.call("get_entries");
  expect(await rpc.call("get_entries", { since: entries.at(-2).id })).toEqual({ entries: entries.slice(-1), leafId });
  expect(await rpc.call("get_tree")).toMatchObject({
    leafId,
    tree: [{ entry: entries[0], children: [{ entry: entries[1] }] }],
  });
  expect((await rpc.close()).code).toBe(0);
});

test("a bad command gets one failure, and the next one works", async () => {
  const { rpc } = await connect();
  rpc.child.stdin.write("{oops\n[]\n");
  for (const [command, error] of [
    [{ type: "constructor" }, "Unknown command: constructor"],
    [{ type: "prompt" }, "message must be of type string"],
    [{ type: "set_steering_mode", mode: "x" }, "mode must be one of all, one-at-a-time"],
    [{ type: "set_model", provider: "a", modelId: "b" }, "Model not found: a/b"],
    [{ type: "get_entries", since: "x" }, "Entry not found"],
    [{ type: "fork", entryId: "x" }, "not an entry"],
    [{ type: "switch_session", sessionPath: "none.jsonl" }, "there is no session at"],
  ]) {
    expect(await rpc.send(command)).toMatchObject({ success: false, error: expect.stringContaining(error) });
  }
  expect(rpc.records.filter(({ command, success }) => command === "parse" && !success)).toHaveLength(2);
  expect(await rpc.call("prompt", { message: "x", images: null })).toEqual({ disposition: "started" });
});

test("while the agent works, messages queue, can be taken back, and it can be aborted", async () => {
  const { rpc, model } = await connect([{ text: "thinking", hold: true }]);
  await rpc.call("prompt", { message: "go" });
  await model.waitForRequest();
  expect((await rpc.send({ type: "prompt", message: "x" })).success).toBe(false);
  expect(await rpc.call("steer", { message: "left" })).toEqual({ disposition: "queued" });
  await rpc.call("follow_up", { message: "then" });
  await rpc.call("prompt", { message: "last", streamingBehavior: "followUp" });
  expect(await rpc.call("clear_queue")).toEqual({ steering: ["left"], followUp: ["then", "last"] });
  await rpc.call("abort");
  expect(await rpc.waitFor("agent_settled")).toMatchObject({ aborted: true });
});

test("models, thinking levels and switches", async () => {
  const { rpc } = await connect(echo, {}, { models: [{ id: "plain" }, { id: "deep", reasoning: true }] });
  expect((await rpc.call("get_available_models")).models.map(({ id }) => id)).toEqual(["plain", "deep"]);
  expect(await rpc.call("get_available_thinking_levels")).toEqual({ levels: ["off"] });
  expect(await rpc.call("cycle_thinking_level")).toBeNull();
  expect(await rpc.call("cycle_model")).toMatchObject({ model: { id: "deep" }, isScoped: false });
  await rpc.call("set_thinking_level", { level: "low" });
  expect(await rpc.call("cycle_thinking_level")).toEqual({ level: "medium" });
  await rpc.call("set_model", { provider: "scripted", modelId: "plain" });
  await rpc.call("set_steering_mode", { mode: "all" });
  await rpc.call("set_follow_up_mode", { mode: "all" });
  await rpc.call("set_auto_compaction", { enabled: false });
  expect(await rpc.call("get_state")).toMatchObject({
    model: { id: "plain" },
    steeringMode: "all",
    followUpMode: "all",
    autoCompactionEnabled: false,
  });
});

test("a retry can be aborted or switched off", async () => {
  const { rpc, model } = await connect(() => ({ status: 503 }), {
    "settings.json": { retry: { baseDelayMs: 60_000 } },
  });
  await rpc.call("prompt", { message: "go" });
  await rpc.waitFor("auto_retry_start");
  await rpc.call("abort_retry");
  await rpc.waitFor("agent_settled");
  await rpc.call("set_auto_retry", { enabled: false });
  expect((await rpc.prompt("again")).map(({ type }) => type)).not.toContain("auto_retry_start");
  expect(model.requests).toHaveLength(2);
});

test("bash streams under the command's id, reaches the model, and can be aborted", async () => {
  const { rpc, model } = await connect();
  const { id, data } = await rpc.send({ type: "bash", command: "echo shown" });
  expect(data).toMatchObject({ output: "shown\n", exitCode: 0, cancelled: false });
  expect(rpc.records).toContainEqual({ type: "bash_execution_update", id, delta: "shown\n" });
  const endless = rpc.call("bash", { command: "echo hidden; sleep 600", excludeFromContext: true });
  await rpc.waitFor(({ delta }) => delta === "hidden\n");
  await rpc.call("abort_bash");
  expect(await endless).toMatchObject({ cancelled: true });
  await rpc.prompt("go");
  const sent = JSON.stringify(model.requests[0].messages);
  expect([sent.includes("shown"), sent.includes("hidden")]).toEqual([true, false]);
});

test("compact and export_html", async () => {
  const { rpc, box, model } = await connect(echo, { "settings.json": { compaction: { keepRecentTokens: 1 } } });
  await rpc.prompt("one");
  await rpc.prompt("two");
  expect(await rpc.call("compact", { customInstructions: "keep the numbers" })).toHaveProperty("firstKeptEntryId");
  expect(JSON.stringify(model.requests.slice(2).map(({ body }) => body))).toContain("keep the numbers");
  expect(box.read((await rpc.call("export_html", { outputPath: "out.html" })).path)).toContain("saw one");
});

test("new, fork, clone and switch erase nothing, and start handlers run once for each", async () => {
  const { rpc } = await connect(echo, {
    "extensions/log.ts": `export default (pi) => {
      for (const name of ["session_start", "session_shutdown"]) pi.on(name, (e, ctx) => ctx.ui.notify(name.slice(8) + " " + e.reason));
    };`,
  });
  await rpc.prompt("one");
  await rpc.prompt("two");
  const { sessionFile } = await rpc.call("get_state");
  const { messages } = await rpc.call("get_fork_messages");
  expect(await rpc.call("fork", { entryId: messages[1].entryId })).toEqual({ text: "two", cancelled: false });
  expect(await rpc.call("clone")).toEqual({ cancelled: false });
  expect(await userTexts(rpc)).toEqual(["one"]);
  // Sent without waiting: the prompt must still land in the new session.
  rpc.write({ type: "new_session" });
  await rpc.prompt("three");
  expect(await userTexts(rpc)).toEqual(["three"]);
  await rpc.call("switch_session", { sessionPath: sessionFile });
  expect(await userTexts(rpc)).toEqual(["one", "two"]);
  await rpc.close();
  const replacements = ["fork", "fork", "new", "resume"].flatMap((reason) => [`shutdown ${reason}`, `start ${reason}`]);
  const notices = rpc.records.filter(({ method }) => method === "notify").map(({ message }) => message);
  expect(notices).toEqual(["start startup", ...replacements, "shutdown quit"]);
});

test("dialogs go to the client, at start-up too, and stdout stays clean", async () => {
  const { rpc } = await connect(echo, {
    "prompts/review.md": "Review $1",
    "extensions/ask.ts": `export default (pi) => {
      console.log("noise");
      pi.on("session_start", async (_, { ui }) => ui.setStatus("s", String(await ui.confirm("Start?", "Sure?"))));
      pi.registerCommand("ask", { async handler(_, { ui }) {
        const answers = [await ui.select("Pick", ["a", "b"]), await ui.editor("Edit", "draft"), await ui.input("Slow", "", { timeout: 1 })];
        ui.setWidget("w", answers.map(String));
        throw new Error("after asking");
      } });
    };`,
  });
  const answer = async (method, fields) =>
    rpc.write({ type: "extension_ui_response", id: (await rpc.waitFor((r) => r.method === method)).id, ...fields });
  await answer("confirm", { confirmed: true });
  expect(await rpc.waitFor(({ method }) => method === "setStatus")).toMatchObject({
    statusKey: "s",
    statusText: "true",
  });
  expect((await rpc.call("get_commands")).commands).toMatchObject([
    { name: "ask", source: "extension", sourceInfo: { scope: "user" } },
    { name: "review", source: "prompt" },
    { name: "skill:writing-extensions", source: "skill" },
  ]);
  const asked = rpc.call("prompt", { message: "/ask" });
  await answer("select", { value: "b" });
  await answer("editor", { cancelled: true });
  expect(await asked).toEqual({ disposition: "handled" });
  expect(rpc.records.find(({ method }) => method === "setWidget").widgetLines).toEqual(["b", "undefined", "undefined"]);
  expect(await rpc.waitFor("extension_error")).toMatchObject({ error: "after asking" });
  expect((await rpc.close()).stderr).toContain("noise");
});

test("it starts without a broken extension, says so, and stops when an extension asks", async () => {
  const { rpc } = await connect(echo, {
    "extensions/broken.ts": "export default (",
    "extensions/bye.ts": 'export default (pi) => pi.registerCommand("bye", { handler: (_, ctx) => ctx.shutdown() });',
  });
  expect(await rpc.waitFor(({ method }) => method === "notify")).toMatchObject({
    notifyType: "error",
    message: expect.stringContaining("broken.ts:1"),
  });
  expect(await rpc.call("prompt", { message: "/bye" })).toEqual({ disposition: "handled" });
  expect((await rpc.done).code).toBe(0);
});

const extension = (body: string) => ({ "extensions/x.ts": `export default (pi) => { ${body} }` });

test("bash asks the user_bash handlers, which may answer, redirect or refuse", async () => {
  const { rpc, box } = await connect(
    echo,
    extension(`pi.on("user_bash", ({ command }) => {
    if (command === "answer") return { result: { output: "answered", exitCode: 0 } };
    if (command.startsWith("touch")) throw new Error("not allowed");
    return { operations: { exec: async (text, _, { onData }) => (onData(Buffer.from("ran " + text)), { exitCode: 0 }) } };
  })`),
  );
  expect(await rpc.call("bash", { command: "answer" })).toMatchObject({ output: "answered" });
  expect(await rpc.call("bash", { command: "elsewhere" })).toMatchObject({ output: "ran elsewhere" });
  expect(await rpc.send({ type: "bash", command: "touch made" })).toMatchObject({ error: "not allowed" });
  expect(() => box.read("made")).toThrow("ENOENT");
  expect((await rpc.call("get_messages")).messages.map(({ output }) => output)).toEqual(["answered", "ran elsewhere"]);
});

test("abort is answered after agent_settled, however slow its handlers are", async () => {
  const slow = extension(`pi.on("agent_settled", () => new Promise((done) => setTimeout(done, 50)))`);
  const { rpc, model } = await connect([{ hold: true }], slow);
  await rpc.call("prompt", { message: "go" });
  await model.waitForRequest();
  await rpc.call("abort");
  expect(rpc.records.slice(-2)).toMatchObject([{ type: "agent_settled" }, { command: "abort" }]);
});

test("a client can go back to a session in which nobody has spoken", async () => {
  const { rpc } = await connect();
  const { sessionFile } = await rpc.call("get_state");
  await rpc.call("new_session");
  await rpc.call("switch_session", { sessionPath: sessionFile });
  await rpc.prompt("hello");
  expect(await rpc.call("get_state")).toMatchObject({ sessionFile });
});

test("the loop waits for a client that has stopped reading", async () => {
  const big = { text: "x".repeat(2_000_000), toolCalls: [{ name: "read", arguments: { path: "none" } }] };
  const { rpc, model, box } = await connect([big, "done"], { "settings.json": { compaction: { enabled: false } } });
  await rpc.call("get_state");
  rpc.child.stdout.pause();
  rpc.write({ type: "prompt", message: "go" });
  await model.waitForRequest();
  // Commands are still served meanwhile, and this one takes far longer than a turn.
  rpc.write({ type: "bash", command: "sleep 0.5; echo > served" });
  await vi.waitFor(() => box.read("served"), { timeout: 30_000 });
  expect(model.requests).toHaveLength(1);
  rpc.child.stdout.resume();
  await rpc.waitFor("agent_settled");
  expect(model.requests).toHaveLength(2);
});

test("a signal ends the process while a dialog is open in a run", async () => {
  const { rpc } = await connect(echo, extension(`pi.on("agent_start", (_, ctx) => ctx.ui.confirm("Go?", ""))`));
  await rpc.call("prompt", { message: "go" });
  await rpc.waitFor("extension_ui_request");
  rpc.child.kill("SIGTERM");
  expect(await rpc.done).toMatchObject({ code: 143, stderr: "" });
});

test("changes of session that overlap take turns, and a prompt behind them reaches the last one", async () => {
  const { rpc } = await connect(
    echo,
    extension(`pi.registerCommand("new", { handler: (_, ctx) => ctx.newSession() });
    pi.on("session_start", () => console.error("start"));
    pi.on("session_shutdown", () => new Promise((done) => setTimeout(() => done(console.error("stop")), 20)));`),
  );
  await Promise.all([rpc.call("prompt", { message: "/new" }), rpc.call("new_session"), rpc.prompt("hello")]);
  expect(await userTexts(rpc)).toEqual(["hello"]);
  expect((await rpc.close()).stderr).toBe("start\nstop\n".repeat(3));
});
