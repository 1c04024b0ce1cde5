import { expect, test } from "vitest";
import { describeFailure } from "../../src/core/models/failure.ts";
import { sandboxWithModel } from "../support/model.ts";
import { sandbox } from "../support/sandbox.ts";
import { terminal } from "./support.ts";

test.each([
  ['401: {"message":"Wrong key.","code":"invalid_api_key"}', "401: Wrong key.", "pi auth login acme"],
  ['404 {"type":"error","error":{"type":"not_found_error","message":"model: m"}}', "404: model: m", "--list-models"],
  ["acme API error (404): 404 status code (no body)", "404: the server gave no reason", "baseUrl"],
  ['429: {"message":"You exceeded your current quota"}', "429: You exceeded your current quota", "your plan"],
  ['{"error":{"message":"{\\"error\\":{\\"message\\":\\"Busy\\"}}","code":503}}', "503: Busy", "in a while"],
  ["502 <html>\n<title>502 Bad Gateway</title><p>x</p></html>", "502 Bad Gateway", "in a while"],
  [
    '400: {"message":"prompt is too long: 9 tokens > 8 maximum"}',
    "400: prompt is too long: 9 tokens > 8 maximum",
    "/compact",
  ],
  ["terminated: aborted", "the connection broke during the reply: aborted", "try again"],
])("%s is put plainly, with a next step", (errorMessage, message, hint) => {
  const failure = describeFailure({ stopReason: "error", provider: "acme", errorMessage });
  expect(failure).toEqual({ message, hint: expect.stringContaining(hint) });
});

test("an error of an unknown shape is shown whole", () => {
  for (const errorMessage of ['{"fault":7}', "null", "Something odd."]) {
    expect(describeFailure({ stopReason: "error", errorMessage })).toEqual({ message: errorMessage });
  }
});

test("a server that is not running is named, with what to check", async () => {
  const box = sandbox();
  const acme = { baseUrl: "http://127.0.0.1:1/v1", api: "openai-completions", apiKey: "none", models: [{ id: "m" }] };
  box.writeAgent({ "models.json": { providers: { acme } }, "settings.json": { retry: { enabled: false } } });
  expect(await box.run(["-p", "Hello"])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(
      /^error: acme\/m: Connection error: connect \w+ 127.0.0.1:1\n {2}hint: check the network/,
    ),
  });
});

test("print mode says when a summary could not be written, and still answers", async () => {
  const full = { text: "answer", usage: { input: 127_000 } };
  const { box } = await sandboxWithModel([full, { status: 400, error: "no summaries" }]);
  box.writeAgent({ "settings.json": { compaction: { keepRecentTokens: 1 } } });
  expect(await box.ok(["-p", "Hello"])).toMatchObject({
    stdout: "answer\n",
    stderr: "warning: the summary could not be written: 400: no summaries\n",
  });
});

test("print mode explains a retry on a terminal, and not in a pipe", async () => {
  const { box } = await sandboxWithModel(({ index }) => (index % 2 === 0 ? { status: 503 } : "answer"));
  box.writeAgent({ "settings.json": { retry: { baseDelayMs: 1 } } });
  expect(await box.ok(["-p", "Hello"])).toMatchObject({ stdout: "answer\n", stderr: "" });
  await terminal(box, ["-p", "Hello"]).waitFor(/Retry 1 of 3[\s\S]*answer/);
});
