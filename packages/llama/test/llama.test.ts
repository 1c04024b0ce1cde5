import assert from "node:assert/strict";
import { test } from "node:test";
import { createTestAgent } from "pier-agent/testing";
import { startRouter } from "./fake-router.ts";

async function start(t, url, options = {}) {
  const config = url ? { "config/llama.yaml": `url: ${url}` } : {};
  const agent = await createTestAgent({ ...options, agentFiles: { ...config, ...options.agentFiles } });
  t.after(() => agent.close());
  return agent;
}

const complaint = (agent, words) =>
  agent.runCommand("llama", words).then(() => agent.notifications.findLast(({ type }) => type === "error").message);

const offered = async (agent) =>
  (await agent.session.modelRuntime.getAvailable("llama.cpp")).map(({ id, contextWindow }) => `${id} ${contextWindow}`);

test("lists, loads and unloads, and the choice of models follows", async (t) => {
  const agent = await start(t, (await startRouter(t)).url);
  assert.deepEqual(await offered(agent), ["small 4096"]);
  await agent.runCommand("llama", "list");
  assert.match(agent.notifications.at(-1).message, /small +loaded, context 4096\nlarge +unloaded, context 8192/);
  await agent.runCommand("llama", "load large");
  assert.deepEqual(await offered(agent), ["small 4096", "large 4096"]);
  agent.answer("small   loaded, context 4096");
  await agent.runCommand("llama");
  assert.deepEqual(await offered(agent), ["large 4096"]);
});

test("a router that loads on demand offers every model", async (t) => {
  const agent = await start(t, `${(await startRouter(t, { autoload: true })).url}/v1/`);
  assert.deepEqual(await offered(agent), ["small 4096", "large 8192", "broken 32768"]);
  assert.equal(agent.session.modelRuntime.getModel("llama.cpp", "small").reasoning, true);
});

test("each failure says what to do", async (t) => {
  const router = await startRouter(t);
  const agent = await start(t, router.url);
  assert.match(await complaint(agent, "load broken"), /could not load broken: exit code 1/);
  assert.match(await complaint(agent, "load huge"), /no model "huge".*\n.*it has: small, large, broken/);
  assert.match(await complaint(agent, "load"), /usage/);
  router.close();
  assert.match(await complaint(agent, "list"), /cannot reach llama\.cpp/);
});

test("the stored key is sent, and so is the address that Pi stored", async (t) => {
  const { url } = await startRouter(t, { apiKey: "sesame" });
  const auth = { "llama.cpp": { type: "api_key", key: "sesame", env: { LLAMA_BASE_URL: url } } };
  assert.deepEqual(await offered(await start(t, undefined, { agentFiles: { "auth.json": auth } })), ["small 4096"]);
});

test("without its key, a router is not usable", async (t) => {
  const agent = await start(t, (await startRouter(t, { apiKey: "sesame" })).url);
  assert.match(await complaint(agent, "load large"), /wants its API key/);
});

test("a project cannot name the router", async (t) => {
  const files = { ".pi/config/llama.yaml": `url: ${(await startRouter(t)).url}` };
  assert.match(await complaint(await start(t, undefined, { files })), /no router is configured/);
});

test("a bad address is shown with its line", async (t) => {
  await assert.rejects(start(t, "localhost:8080"), /llama\.yaml:1:1: url must be an address/);
});
