import { crc32 } from "node:zlib";
import { describe, expect, test } from "vitest";
import { sandboxWithModel } from "../support/model.ts";
import { sandbox } from "../support/sandbox.ts";
import { jsonLines, NO_RETRIES, provider, scripted, serve } from "./support.ts";

const REPORT_MODULES = `process.on("exit", () => console.error(process.moduleLoadList.join()));`;

describe.each([
  ["openai-completions", "authorization", (body) => body.reasoning_effort],
  ["anthropic-messages", "x-api-key", (body) => body.thinking.budget_tokens],
  ["google-generative-ai", "x-goog-api-key", (body) => body.generationConfig.thinkingConfig.includeThoughts],
])("%s", (api, keyHeader, thinkingOf) => {
  test("carries thinking, a tool call, its result and the usage", async () => {
    const cost = { input: 1, output: 2, cacheRead: 0.5, cacheWrite: 0 };
    const { box, model } = await sandboxWithModel(
      [
        { thinking: ["let me ", "look"], toolCalls: [{ name: "read", arguments: { path: "a.txt" } }] },
        { text: ["naïve ", "答え"], usage: { input: 1000, cacheRead: 2000, output: 500 } },
      ],
      { api, models: [{ id: "m", reasoning: true, cost }] },
    );
    box.writeProject({ "a.txt": "the contents" });
    const { stdout } = await box.ok(["--mode", "json", "--model", "m:high", "go"]);
    const [first, last] = jsonLines(stdout)
      .filter(({ type, message }) => type === "message_end" && message.role === "assistant")
      .map(({ message }) => message);
    expect(first.content[0]).toMatchObject({ type: "thinking", thinking: "let me look" });
    expect(last.content).toMatchObject([{ text: "naïve 答え" }]);
    expect(last.usage).toMatchObject({ input: 1000, cacheRead: 2000, output: 500, cost: { total: 0.003 } });
    expect(model.requests[0].headers[keyHeader]).toContain("scripted-key");
    expect(model.requests[0].tools).toContain("read");
    expect(thinkingOf(model.requests[0].body)).toBeTruthy();
    expect(model.requests[1].lastText).toContain("the contents");
  });

  test("retries a rate limit and a reply that breaks off, and reports a refusal", async () => {
    const { box } = await sandboxWithModel(
      [{ status: 429 }, { text: "half", cut: true }, "whole", { status: 401, error: "wrong key scripted-key" }],
      { api },
    );
    box.writeAgent({ "settings.json": { retry: { baseDelayMs: 1 } } });
    expect(await box.ok(["-p", "go"])).toMatchObject({ stdout: "whole\n" });
    expect(await box.run(["-p", "go"])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("wrong key [redacted]"),
    });
  });
});

test.each(["openai-completions", "anthropic-messages"])("a run over %s never loads Node's fetch", async (api) => {
  const { box } = await sandboxWithModel(["hello"], { api });
  box.writeProject({ "report.cjs": REPORT_MODULES });
  const { stderr } = await box.ok(["-p", "go"], { nodeArgs: ["--require", "./report.cjs"] });
  expect(stderr).toContain("_http_client");
  expect(stderr).not.toContain("undici");
});

test("the built-in openai provider speaks the Responses protocol", async () => {
  const item = { type: "message", id: "m1", role: "assistant", content: [{ type: "output_text", text: "hello" }] };
  const events = [
    { type: "response.output_item.added", output_index: 0, item: { ...item, content: [] } },
    { type: "response.output_item.done", output_index: 0, item },
    { type: "response.completed", response: { id: "r1", status: "completed", output: [item] } },
  ];
  const seen = [];
  const baseUrl = await serve((request, response) => {
    seen.push(request.url, request.headers.authorization);
    response.end(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(""));
  });
  const box = sandbox({ OPENAI_API_KEY: "from-env" });
  box.writeAgent({ "models.json": { providers: { openai: { baseUrl } } } });
  expect(await box.ok(["-p", "go"])).toMatchObject({ stdout: "hello\n" });
  expect(seen).toEqual(["/responses", "Bearer from-env"]);
});

function awsEvent(type, payload) {
  const uint32 = (value) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
  const headers = Buffer.concat(
    Object.entries({ ":message-type": "event", ":event-type": type }).map(([name, value]) =>
      Buffer.from([name.length, ...Buffer.from(name), 7, 0, value.length, ...Buffer.from(value)]),
    ),
  );
  const body = Buffer.from(JSON.stringify(payload));
  const lengths = Buffer.concat([uint32(16 + headers.length + body.length), uint32(headers.length)]);
  const message = Buffer.concat([lengths, uint32(crc32(lengths)), headers, body]);
  return Buffer.concat([message, uint32(crc32(message))]);
}

test("Bedrock's SDK works from the bundle, with keys from an AWS profile", async () => {
  let signature = "";
  const baseUrl = await serve((request, response) => {
    signature = request.headers.authorization;
    response.write(awsEvent("messageStart", { role: "assistant" }));
    response.write(awsEvent("contentBlockDelta", { contentBlockIndex: 0, delta: { text: "hello" } }));
    response.write(awsEvent("contentBlockStop", { contentBlockIndex: 0 }));
    response.end(awsEvent("messageStop", { stopReason: "end_turn" }));
  });
  const box = sandbox({ AWS_PROFILE: "work", AWS_BEDROCK_FORCE_HTTP1: "1", AWS_EC2_METADATA_DISABLED: "true" });
  box.writeAgent({
    "models.json": { providers: { "amazon-bedrock": { baseUrl } } },
    "settings.json": NO_RETRIES,
    "../../.aws/credentials": "[work]\naws_access_key_id = EXAMPLEID\naws_secret_access_key = example\n",
    "../../.aws/config": "[profile work]\nregion = us-east-1\n",
  });
  expect(await box.ok(["-p", "go"])).toMatchObject({ stdout: "hello\n" });
  expect(signature).toMatch(/^AWS4-HMAC-SHA256 Credential=EXAMPLEID\//);
});

test("an unknown protocol is named, with the known ones", async () => {
  const box = sandbox();
  const model = await scripted([]);
  box.writeAgent({ "models.json": { providers: { p: provider(model.url, { api: "openai" }) } } });
  const { code, stderr } = await box.run(["-p", "go"]);
  expect(code).toBe(1);
  expect(stderr).toMatch(/"openai" is not a known api.*openai-completions/);
});
