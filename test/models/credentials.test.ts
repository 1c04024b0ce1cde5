import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { builtinProviders } from "@earendil-works/pi-ai/providers/all";
import fc from "fast-check";
import { expect, test } from "vitest";
import { resolveConfigValue } from "../../src/core/models/config-value.ts";
import { sandbox } from "../support/sandbox.ts";
import { provider, scripted, terminal } from "./support.ts";

const authFile = (box) => join(box.agentDir, "auth.json");
const signIn = (access, expires = Date.now() + 3_600_000) => ({ type: "oauth", access, refresh: "r0", expires });

test("a key comes from --api-key, then auth.json, then models.json, then the environment", async () => {
  const model = await scripted(() => "ok");
  const box = sandbox({ GROQ_API_KEY: "environment" });
  const run = (...args) => box.ok(["-p", "go", "--model", "groq/llama", ...args]);
  const groq = { baseUrl: model.url, models: [{ id: "llama" }] };
  box.writeAgent({ "models.json": { providers: { groq } } });
  await run();
  box.writeAgent({ "models.json": { providers: { groq: { ...groq, apiKey: "models" } } } });
  await run();
  box.writeAgent({ "auth.json": { groq: { type: "api_key", key: "auth" } } });
  await run();
  await run("--api-key", "!flag$HOME");
  const keys = model.requests.map(({ headers }) => headers.authorization.replace("Bearer ", ""));
  expect(keys).toEqual(["environment", "models", "auth", "!flag$HOME"]);
});

test("with no model, the error shows how to connect one", async () => {
  const box = sandbox();
  const { code, stderr } = await box.run(["-p", "go"]);
  expect(code).toBe(1);
  for (const way of ["pi auth login", "ANTHROPIC_API_KEY", "models.json"]) expect(stderr).toContain(way);
  expect((await box.run(["-p", "go", "--model", "openai/gpt-4o"])).stderr).toContain("set OPENAI_API_KEY");
});

test("keys and headers take variables and commands, and no command runs before a request", async () => {
  const model = await scripted(["ok"], { api: "anthropic-messages" });
  const box = sandbox({ TEAM: "blue" });
  const entry = provider(model.url, {
    api: "anthropic-messages",
    apiKey: "!touch ran; echo from-command",
    authHeader: true,
    headers: { "x-team": "${TEAM}-$$1", "x-level": "provider" },
    models: [{ id: "m", headers: { "X-Level": "model of $TEAM" } }],
  });
  box.writeAgent({ "models.json": { providers: { p: entry } } });
  expect((await box.ok(["--list-models"])).stdout).toMatch(/^p +m /m);
  expect(existsSync(join(box.project, "ran"))).toBe(false);
  await box.ok(["-p", "go"]);
  expect(model.requests[0].headers).toMatchObject({
    authorization: "Bearer from-command",
    "x-team": "blue-$1",
    "x-level": "model of blue",
  });
});

test.each([
  ["$NOT_SET", "set NOT_SET"],
  ["!echo hunter2; exit 3", "exited with 3"],
])("the key %s fails without a request, and is not quoted", async (apiKey, message) => {
  const model = await scripted([]);
  const box = sandbox();
  box.writeAgent({ "models.json": { providers: { p: provider(model.url, { apiKey }) } } });
  const { code, stderr } = await box.run(["-p", "go", "--model", "p/m"]);
  expect([code, model.requests.length]).toEqual([1, 0]);
  expect(stderr).toContain(message);
  expect(stderr).not.toContain("hunter2");
});

test("any text survives as a key once its $ and leading ! are escaped", async () => {
  const texts = fc.string({ unit: fc.constantFrom(..."$!{}aB_1 ") });
  const roundTrips = async (text) =>
    (await resolveConfigValue(text.replaceAll("$", "$$$$").replace(/^!/, "$!"), "a key")) === text;
  await fc.assert(fc.asyncProperty(texts, roundTrips), { seed: 1 });
});

test("login, check and logout keep auth.json private, and keep the other entries", async () => {
  const box = sandbox();
  const check = (...args) => box.run(["auth", "check", "--provider", "groq", ...args]);
  box.writeAgent({ "auth.json": { other: { type: "future", value: 1 } } });
  expect(await check()).toMatchObject({ code: 1, stdout: "not_ready\n" });
  await box.ok(["auth", "login", "groq"], { input: "gsk-piped\r\n" });
  expect(statSync(authFile(box)).mode & 0o777).toBe(0o600);
  expect(JSON.parse((await check("--json")).stdout)).toEqual({
    status: "ready",
    provider: "groq",
    authType: "api_key",
  });
  expect((await box.ok(["auth", "print-api-key", "--provider", "groq"])).stdout).toBe("gsk-piped\n");
  await box.ok(["auth", "logout", "groq"]);
  await box.ok(["auth", "logout", "groq"]);
  expect(box.readJson(authFile(box))).toEqual({ other: { type: "future", value: 1 } });
});

test("a login with no key, no such provider or a broken auth.json stores nothing", async () => {
  const box = sandbox();
  expect((await box.run(["auth", "login", "groq"], { input: "\n" })).stderr).toContain("no key was given");
  expect((await box.run(["auth", "login", "grok"], { input: "k\n" })).stderr).toContain('no provider named "grok"');
  expect(existsSync(authFile(box))).toBe(false);
  const broken = '{\n  "openai": { "type": "api_key", "key": "hunter2" \n';
  box.writeAgent({ "auth.json": broken });
  const { code, stderr } = await box.run(["auth", "login", "groq"], { input: "k\n" });
  expect([code, box.read(authFile(box))]).toEqual([1, broken]);
  expect(stderr).toMatch(/auth\.json:3/);
  expect(stderr).not.toContain("hunter2");
  expect(await box.run(["auth", "check", "--provider", "openai"])).toMatchObject({ code: 2, stdout: "invalid\n" });
});

test("a typed key is not echoed", async () => {
  const box = sandbox();
  const screen = terminal(box, ["auth", "login", "anthropic", "--api-key"]);
  await screen.waitFor("API key:");
  screen.type("hunter2\r");
  expect(await screen.exited).toMatchObject({ exitCode: 0 });
  expect(screen.output()).not.toContain("hunter2");
  expect(box.readJson(authFile(box)).anthropic).toEqual({ type: "api_key", key: "hunter2" });
});

const SIGN_IN_EXTENSION = (baseUrl) => `import { appendFileSync } from "node:fs";
  export default (pi) => pi.registerProvider("acme", {
    baseUrl: "${baseUrl}", api: "openai-completions", models: [{ id: "m" }],
    oauth: {
      name: "Acme",
      async login({ onDeviceCode, onPrompt }) {
        onDeviceCode({ userCode: "AB-12", verificationUri: "http://127.0.0.1/device" });
        return { access: await onPrompt({ message: "Your code" }), refresh: "r0", expires: Date.now() + 3600000 };
      },
      async refreshToken({ refresh }) {
        appendFileSync("refreshes", refresh + "\\n");
        await new Promise((resume) => setTimeout(resume, 300));
        return { access: "renewed", refresh: "r1", expires: Date.now() + 3600000 };
      },
      getApiKey: ({ access }) => access,
      modifyModels: (models, { access }) => [...models, { ...models[0], id: "for-" + access }],
    },
  });`;

test("an extension's sign-in works from pi auth login", async () => {
  const model = await scripted(["ok"]);
  const box = sandbox();
  box.writeAgent({ "extensions/acme.ts": SIGN_IN_EXTENSION(model.url) });
  const screen = terminal(box, ["auth", "login", "acme"]);
  await screen.waitFor(/AB-12[\s\S]*Your code:/);
  screen.type("typed\r");
  expect(await screen.exited).toMatchObject({ exitCode: 0 });
  await box.ok(["-p", "go", "--model", "acme/for-typed"]).then(({ stderr }) => expect(stderr).toBe(""));
  expect(model.requests[0].headers.authorization).toBe("Bearer typed");
});

test("processes that find an expired token together renew it once", async () => {
  const model = await scripted(() => "ok");
  const box = sandbox();
  box.writeAgent({ "extensions/acme.ts": SIGN_IN_EXTENSION(model.url), "auth.json": { acme: signIn("stale", 1) } });
  await Promise.all([1, 2, 3].map(() => box.ok(["-p", "go", "--model", "acme/m"])));
  expect(box.read("refreshes")).toBe("r0\n");
  expect(model.requests.map(({ headers }) => headers.authorization)).toEqual(Array(3).fill("Bearer renewed"));
  expect(box.readJson(authFile(box)).acme).toMatchObject({ type: "oauth", refresh: "r1" });
});

test("every built-in sign-in flow loads from the bundle", async () => {
  const ids = builtinProviders().flatMap(({ id, auth }) => (auth.oauth ? id : []));
  const box = sandbox();
  box.writeAgent({
    "auth.json": Object.fromEntries(ids.map((id) => [id, signIn(`token-${id}`)])),
    "extensions/ask.ts": `export default (pi) => pi.registerCommand("ask", { async handler(ids, { modelRegistry }) {
      for (const id of ids.split(",")) console.error(JSON.stringify(await modelRegistry.getProviderAuth(id)));
    } });`,
  });
  const { stderr } = await box.ok(["--offline", "-p", `/ask ${ids}`]);
  for (const id of ids) expect(stderr).toContain(`token-${id}`);
});

test("a built-in browser sign-in starts, and cancelling it stores nothing", async () => {
  const box = sandbox();
  // Over SSH no browser is opened, and nothing is sent until a code comes back.
  const screen = terminal(box, ["auth", "login", "anthropic"], { SSH_CONNECTION: "test" });
  await screen.waitFor(/Sign in at https:[\s\S]*paste[^\n]*\n?[^\n]*:\s*$/i);
  screen.press("ctrl+c");
  expect(await screen.exited).toMatchObject({ exitCode: 1 });
  expect(screen.screen()).toContain("cancelled");
  expect(existsSync(authFile(box))).toBe(false);
});
