import { expect, test } from "vitest";
import { sandboxWithModel } from "../support/model.ts";
import { startRpc } from "../support/rpc.ts";
import { sandbox } from "../support/sandbox.ts";
import { provider, scripted, serve } from "./support.ts";

const registering = (name, config) => `export default async (pi) => {
  await new Promise((resume) => setTimeout(resume, 20));
  pi.registerProvider("${name}", ${JSON.stringify(config)});
};`;

/** Runs `body` as a command's handler, and returns its result. */
async function inCommand(box, body, imports = "") {
  box.writeProject({
    "probe.ts": `${imports}
      export default (pi) => pi.registerCommand("probe", { async handler(_, ctx) {
        const registry = ctx.modelRegistry;
        console.error(JSON.stringify(await (async () => { ${body} })()));
      } });`,
  });
  return JSON.parse((await box.ok(["-e", "./probe.ts", "-p", "/probe"])).stderr);
}

test("the default model may come from an extension, and without it no other provider is used", async () => {
  const { box, model: bystander } = await sandboxWithModel(() => "wrong provider");
  const wanted = await scripted(["from acme"]);
  box.writeAgent({
    "settings.json": { defaultProvider: "acme", defaultModel: "m" },
    "extensions/acme.ts": registering("acme", provider(wanted.url)),
  });
  expect(await box.ok(["-p", "go"])).toMatchObject({ stdout: "from acme\n", stderr: "" });
  const without = await box.run(["-p", "go", "--no-extensions"]);
  expect(without).toMatchObject({ code: 1, stderr: expect.stringContaining("acme/m is unavailable") });
  expect(bystander.requests).toEqual([]);
});

test("a provider registered from a command is usable at once", async () => {
  const { box } = await sandboxWithModel([]);
  const late = await scripted(["from the late one"]);
  box.writeAgent({
    "extensions/late.ts": `export default (pi) => pi.registerCommand("connect", { async handler(_, ctx) {
      pi.registerProvider("late", ${JSON.stringify(provider(late.url))});
      await pi.setModel(ctx.modelRegistry.getAvailable().find((model) => model.provider === "late"));
    } });`,
  });
  expect((await box.ok(["-p", "/connect", "go"])).stdout).toBe("from the late one\n");
});

test("models.json overrides an extension's model, field by field", async () => {
  const box = sandbox();
  const cost = { input: 1, output: 2, cacheRead: 0, cacheWrite: 0 };
  box.writeAgent({
    "extensions/acme.ts": registering("acme", provider("http://127.0.0.1:1", { models: [{ id: "m", cost }] })),
    "models.json": { providers: { acme: { modelOverrides: { m: { contextWindow: 777, cost: { input: 9 } } } } } },
  });
  const rpc = startRpc(box);
  expect((await rpc.call("get_state")).model).toMatchObject({ contextWindow: 777, cost: { input: 9, output: 2 } });
});

test("a provider with ten thousand models is indexed, not searched", async () => {
  const { box } = await sandboxWithModel([]);
  const result = await inCommand(
    box,
    `let reads = 0;
    const models = Array.from({ length: 10000 }, (_, n) => ({ get id() { reads++; return "m" + n; }, n, provider: "big" }));
    registry.registerProvider({ id: "big", name: "Big", auth: {}, getModels: () => models });
    const found = models.filter((_, n) => registry.find("big", "m" + n)?.n === n).length;
    return { found, reads };`,
  );
  expect(result.found).toBe(10_000);
  expect(result.reads).toBeLessThan(50_000);
});

test("redirecting a built-in provider keeps its models, and unregistering restores it", async () => {
  const box = sandbox({ ANTHROPIC_API_KEY: "from-env" });
  const gateway = await scripted(["through the gateway"], { api: "anthropic-messages" });
  const result = await inCommand(
    box,
    `const find = () => registry.find("anthropic", ctx.model.id);
    const before = find().baseUrl;
    pi.registerProvider("anthropic", { baseUrl: "${gateway.url}" });
    pi.registerProvider("anthropic", { headers: { "x-gateway": "yes" } });
    if (find().baseUrl !== "${gateway.url}") throw new Error("not redirected");
    const reply = await registry.complete(find(), { messages: [{ role: "user", content: "hi", timestamp: 0 }] });
    const ids = registry.getRegisteredProviderIds();
    pi.unregisterProvider("anthropic");
    return { text: reply.content[0].text, ids, restored: find().baseUrl === before };`,
  );
  expect(result).toEqual({ text: "through the gateway", ids: ["anthropic"], restored: true });
  expect(gateway.requests[0].headers).toMatchObject({ "x-api-key": "from-env", "x-gateway": "yes" });
});

test("an extension may bring its own protocol, or a complete provider", async () => {
  const model = await scripted(["from the complete one"]);
  const box = sandbox({ ACME_KEY: "acme-key" });
  box.writeAgent({
    "extensions/both.ts": `import { createAssistantMessageEventStream, createProvider, envApiKeyAuth, fauxAssistantMessage } from "@earendil-works/pi-ai";
      import { openAICompletionsApi } from "@earendil-works/pi-ai/compat";
      export default (pi) => {
        pi.registerProvider("own", { api: "own-wire", apiKey: "own-key", models: [{ id: "m" }],
          streamSimple(_model, _context, options) {
            const stream = createAssistantMessageEventStream();
            stream.push({ type: "done", reason: "stop", message: fauxAssistantMessage("given " + options.apiKey) });
            return stream;
          } });
        pi.registerProvider(createProvider({ id: "complete", api: openAICompletionsApi(),
          auth: { apiKey: envApiKeyAuth("Acme", ["ACME_KEY"]) },
          models: [{ id: "m", name: "M", provider: "complete", api: "openai-completions", baseUrl: "${model.url}", input: ["text"],
            reasoning: false, contextWindow: 100000, maxTokens: 100, cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 } }] }));
      };`,
  });
  expect((await box.ok(["-p", "go", "--model", "own/m"])).stdout).toBe("given own-key\n");
  expect((await box.ok(["-p", "go", "--model", "complete/m"])).stdout).toBe("from the complete one\n");
  expect(model.requests[0].headers.authorization).toBe("Bearer acme-key");
  expect((await box.ok(["--list-models"], { env: { ACME_KEY: "" } })).stdout).not.toContain("complete");
});

test("a registration that could not work is refused by name", async () => {
  const { box } = await sandboxWithModel(["never"]);
  box.writeAgent({ "extensions/bad.ts": registering("acme", { models: [{ id: "m" }] }) });
  expect(await box.run(["-p", "go"])).toMatchObject({ code: 1, stderr: expect.stringContaining('m needs "baseUrl"') });
});

test("ctx.modelRegistry answers for models, providers and credentials", async () => {
  const { box, model } = await sandboxWithModel(["a side answer"]);
  box.env.GROQ_API_KEY = "groq-key";
  const result = await inCommand(
    box,
    `const unconnected = registry.getAll().find(({ provider }) => provider === "openai");
    const auth = await registry.getApiKeyAndHeaders(ctx.model);
    const reply = await complete(ctx.model, { messages: [{ role: "user", content: "hi", timestamp: 0 }] }, auth);
    return {
      available: [...new Set(registry.getAvailable().map(({ provider }) => provider))],
      usable: [ctx.model, unconnected].map((model) => registry.hasConfiguredAuth(model)),
      refused: await registry.getApiKeyAndHeaders(unconnected),
      groq: [registry.getProviderDisplayName("groq"), registry.getProviderAuthStatus("groq"), await registry.getApiKeyForProvider("groq")],
      text: reply.content[0].text,
    };`,
    'import { complete } from "@earendil-works/pi-ai/compat";',
  );
  expect(result).toEqual({
    available: ["scripted", "groq"],
    usable: [true, false],
    refused: { ok: false, error: "there is no API key or sign-in for openai" },
    groq: ["Groq", { configured: true, source: "environment", label: "GROQ_API_KEY" }, "groq-key"],
    text: "a side answer",
  });
  expect(model.requests[0].headers.authorization).toBe("Bearer scripted-key");
});

test("a Radius gateway in models.json lists its models, which are remembered for the next start", async () => {
  const seen = [];
  const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  const models = [{ id: "m", name: "M", reasoning: false, input: ["text"], cost, contextWindow: 1000, maxTokens: 10 }];
  const baseUrl = await serve((request, response) => {
    seen.push(`${request.url} ${request.headers.authorization}`);
    response.end(JSON.stringify({ baseUrl: `${baseUrl}/v1`, models }));
  });
  const box = sandbox();
  box.writeAgent({ "models.json": { providers: { office: { oauth: "radius", baseUrl } } } });
  await box.ok(["auth", "login", "office", "--api-key"], { input: "office-key" });
  expect((await box.ok(["--list-models"])).stdout).toMatch(/^office +m /m);
  expect(seen).toEqual(["/v1/config Bearer office-key"]);
});
