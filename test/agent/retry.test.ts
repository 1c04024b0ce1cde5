import { expect, test } from "vitest";
import { serverDelayMs } from "../../src/core/agent/retry.ts";
import { start } from "./support.ts";

const down = { status: 503, error: "unavailable" };

test("a passing failure is retried with growing waits, and the model never sees it", async () => {
  const { prompt, ofType, sent, entries } = await start({
    replies: [down, { text: "half", cut: true }, "ok"],
    settings: { retry: { baseDelayMs: 20 } },
  });
  expect(await prompt("go")).toBe("ok");
  const [first, second] = ofType("auto_retry_start").map(({ delayMs }) => delayMs);
  expect(first >= 15 && first <= 20 && second >= 30 && second <= 40).toBe(true);
  expect(ofType("agent_end").map(({ willRetry }) => willRetry)).toEqual([true, true, false]);
  expect(ofType("auto_retry_end")).toMatchObject([{ success: true, attempt: 2 }]);
  expect(sent()).toEqual(["go"]);
  expect(entries().filter(({ message }) => message?.stopReason === "error")).toHaveLength(2);
});

test("retries end at the limit, and a refusal gets none", async () => {
  const { session, requests, ofType, reply } = await start({
    replies: [down, down],
    settings: { retry: { baseDelayMs: 1, maxRetries: 1 } },
  });
  await session.prompt("go");
  expect(ofType("auto_retry_end")).toMatchObject([
    { success: false, finalError: expect.stringContaining("unavailable") },
  ]);
  reply({ status: 401, error: "bad key" });
  await session.prompt("again");
  expect(requests).toHaveLength(3);
});

test("Retry-After sets the wait, which abort cuts short", async () => {
  const { session, ofType, requests } = await start({
    replies: [{ status: 429, error: "slow", headers: { "retry-after": "30" } }],
  });
  session.subscribe(({ type }) => type === "auto_retry_start" && void session.abort());
  await session.prompt("go");
  expect(ofType("auto_retry_start")[0].delayMs).toBe(30_000);
  expect(ofType("auto_retry_end")).toMatchObject([{ success: false }]);
  expect(requests).toHaveLength(1);
});

test("a server that asks for longer than the limit is not retried early", async () => {
  const { session, ofType } = await start({
    replies: [{ status: 429, error: "slow", headers: { "retry-after": "3600" } }],
  });
  await session.prompt("go");
  expect(ofType("auto_retry_start")).toEqual([]);
});

test("Retry-After may be a date, or nonsense", () => {
  expect(serverDelayMs({ "retry-after": new Date(Date.now() + 3_600_000).toUTCString() })).toBeGreaterThan(3_000_000);
  expect(serverDelayMs({ "retry-after": "soon" })).toBe(0);
  expect(serverDelayMs({ "retry-after-ms": "250", "retry-after": "1" })).toBe(250);
});

test("request_failed can move a request to another model", async () => {
  const model = { models: [{ id: "main" }, { id: "spare" }] };
  const { prompt, requests } = await start({ model, replies: [{ status: 401, error: "no" }, "ok"] }, (pi) => {
    pi.on("request_failed", async (_, ctx) => ({
      retry: await pi.setModel(ctx.modelRegistry.find("scripted", "spare")),
    }));
  });
  expect(await prompt("go")).toBe("ok");
  expect(requests.map((request) => request.model)).toEqual(["main", "spare"]);
});

test("a handler that always asks for a retry cannot loop for ever", async () => {
  const { session, requests } = await start(
    { replies: () => down },
    (pi) => void pi.on("request_failed", () => ({ retry: true })),
  );
  await session.prompt("go");
  expect(requests).toHaveLength(26);
});
