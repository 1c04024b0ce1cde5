import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { AuthStorage } from "../../src/core/models/auth-storage.ts";
import { resolveCliModel } from "../../src/core/models/cli-model.ts";
import { findInitialModel } from "../../src/core/models/initial-model.ts";
import { parseModelsFile } from "../../src/core/models/models-file.ts";
import { ModelRuntime } from "../../src/core/models/runtime.ts";
import { resolveModelScopeWithDiagnostics } from "../../src/core/models/scope.ts";
import { sandboxWithModel } from "../support/model.ts";
import { startRpc } from "../support/rpc.ts";
import { sandbox } from "../support/sandbox.ts";
import { provider } from "./support.ts";

const offering = (...ids) => provider("http://127.0.0.1:1", { models: ids.map((id) => ({ id, reasoning: true })) });
const PROVIDERS = {
  one: offering("tiger-9", "tiger-10", "tiger-10-20260101", "tiger-10-mini", "qwen:7b", "shared"),
  two: offering("shared", "vendor/lion"),
};
const name = (model) => model && `${model.provider}/${model.id}`;

function sandboxWithProviders(env?) {
  const box = sandbox(env);
  box.writeAgent({ "models.json": { providers: PROVIDERS } });
  return box;
}

/** Run from source, a runtime cannot load built-in providers, so the developer's own keys are kept from it. */
async function createRuntime() {
  const modelsPath = join(sandboxWithProviders().agentDir, "models.json");
  const { env } = process;
  process.env = {};
  return ModelRuntime.create({ modelsPath, credentials: AuthStorage.inMemory() }).finally(() => (process.env = env));
}

describe("--model", () => {
  test.each([
    ["TIGER-9", "one/tiger-9", undefined],
    ["tiger", "one/tiger-10", undefined],
    ["tiger:high", "one/tiger-10", "high"],
    ["qwen:7b", "one/qwen:7b", undefined],
    ["one/qwen:7b:low", "one/qwen:7b", "low"],
    ["two/shared", "two/shared", undefined],
    ["vendor/lion", "two/vendor/lion", undefined],
  ])("%s is %s", async (cliModel, expected, level) => {
    const { model, thinkingLevel, warning } = resolveCliModel({ cliModel, modelRuntime: await createRuntime() });
    expect([name(model), thinkingLevel, warning]).toEqual([expected, level, undefined]);
  });

  test("a name that several providers offer is refused, and an unlisted id is passed on with a warning", async () => {
    const modelRuntime = await createRuntime();
    expect(resolveCliModel({ cliModel: "shared", modelRuntime }).error).toContain("one/shared, two/shared");
    expect(name(resolveCliModel({ cliModel: "shared", cliProvider: "TWO", modelRuntime }).model)).toBe("two/shared");
    expect(resolveCliModel({ cliModel: "two/brand-new", modelRuntime })).toMatchObject({
      model: { provider: "two", id: "brand-new" },
      warning: expect.stringContaining("lists no model"),
    });
  });

  test("among built-in providers, the one with credentials wins, and --api-key picks none", async () => {
    const box = sandboxWithProviders({ ANTHROPIC_API_KEY: "key" });
    const { model } = await startRpc(box, ["--model", "sonnet"]).call("get_state");
    expect(name(model)).toMatch(/^anthropic\/claude-sonnet-/);
    expect((await box.run(["-p", "go", "--model", "shared", "--api-key", "k"])).stderr).toContain("several providers");
    expect(await box.run(["-p", "go", "--model", "zebra"])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("zebra"),
    });
  });
});

test("--models takes names, globs and levels, in order, and warns about the rest", async () => {
  const patterns = ["*LION:low", "one/tiger-10*", "tiger-10", "shared", "zebra*"];
  const { scopedModels, diagnostics } = await resolveModelScopeWithDiagnostics(patterns, await createRuntime());
  expect(scopedModels.map(({ model }) => name(model))).toEqual([
    "two/vendor/lion",
    "one/tiger-10",
    "one/tiger-10-20260101",
    "one/tiger-10-mini",
    "one/shared",
    "two/shared",
  ]);
  expect(scopedModels[0].thinkingLevel).toBe("low");
  expect(diagnostics.map(({ code }) => code)).toEqual(["ambiguous", "no-match"]);
});

test.each([
  [{}, "one/tiger-9", undefined],
  [{ defaultProvider: "two", defaultModelId: "vendor/lion" }, "two/vendor/lion", undefined],
  [
    { defaultProvider: "two", defaultModelId: "retired" },
    "two/shared",
    /two\/retired is unavailable.*using two\/shared/,
  ],
  [{ defaultProvider: "gone", defaultModelId: "m" }, undefined, /gone\/m is unavailable/],
  [{ defaultProvider: "one", sessionModel: { provider: "two", modelId: "shared" } }, "two/shared", undefined],
  [{ sessionModel: { provider: "gone", modelId: "m" } }, "one/tiger-9", /session's model gone\/m.*using one\/tiger-9/],
])("the first model for %j is %s", async (options, expected, message) => {
  const result = await findInitialModel({ scopedModels: [], modelRuntime: await createRuntime(), ...options });
  expect([name(result.model), result.fallbackMessage]).toEqual([expected, message && expect.stringMatching(message)]);
});

test("--list-models shows the connected models, and searches them", async () => {
  const box = sandboxWithProviders({ XAI_API_KEY: "key" });
  const providersIn = ({ stdout }) => [
    ...new Set(
      stdout
        .trim()
        .split("\n")
        .map((line) => line.split(" ")[0]),
    ),
  ];
  expect(providersIn(await box.ok(["--list-models"]))).toEqual(["provider", "one", "two", "xai"]);
  expect(providersIn(await box.ok(["--list-models", "lion"]))).toEqual(["provider", "two"]);
  expect((await box.ok(["--list-models", "lion"])).stdout).toMatch(/ 128K +16\.4K /);
});

describe("models.json", () => {
  test("may have a byte-order mark, CRLF, comments and trailing commas", async () => {
    const { box, model } = await sandboxWithModel(["hello"]);
    const text = JSON.stringify(model.modelsJson, null, 2).replace(/\n}$/, ", // mine\n}");
    box.writeAgent({ "models.json": `\ufeff${text.replaceAll("\n", "\r\n")}` });
    expect(await box.ok(["-p", "go"])).toMatchObject({ stdout: "hello\n", stderr: "" });
  });

  test.each([
    ['"models": [{ "id": "m",\n"contextWindow": "8k" }]', /models\.json:3:\d+: .*contextWindow: expected a number/],
    ['"models": [\n{ "id": "m" }]', /models\.json:3:\d+: .*m needs "baseUrl"/],
    ['"models": [\n"m"]', /models\.json:3:\d+: .*expected an object/],
    ['\n"baseUrl": "localhost:11434"', /models\.json:3:\d+: .*must begin with http/],
    ['"apiKey": "k"\n"api": "x"', /models\.json:3:\d+: comma expected/],
  ])("with %j stops a run, naming the line", async (fields, message) => {
    const box = sandbox();
    box.writeAgent({ "models.json": `{ "providers": { "p": {\n${fields} } } }` });
    for (const args of [["-p", "go"], ["--list-models"]]) {
      expect(await box.run(args)).toMatchObject({ code: 1, stderr: expect.stringMatching(message) });
    }
  });

  test("is either accepted or refused with its place, whatever it holds", () => {
    const fields = ["models", "modelOverrides", "headers", "compat", "baseUrl", "id", "cost", "input"];
    const entry = (value) => fc.dictionary(fc.constantFrom(...fields), value);
    const entries = entry(fc.oneof(fc.jsonValue(), fc.array(entry(fc.jsonValue()))));
    const neverCrashes = (p) => {
      try {
        expect(parseModelsFile(JSON.stringify({ providers: { p } }), "models.json").providers.has("p")).toBe(true);
      } catch (error) {
        expect(error.message).toMatch(/^models\.json:1:\d+: providers\.p/);
      }
    };
    fc.assert(fc.property(entries, neverCrashes), { seed: 1 });
  });
});
