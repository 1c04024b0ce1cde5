import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";
import { startScriptedModel } from "../../src/sdk/testing/scripted-server.ts";
import { PI } from "../support/sandbox.ts";
import { openTerminal } from "../support/terminal.ts";

/** Listens on loopback until the test ends, and returns `127.0.0.1:port`. */
export async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}

export async function serve(handler) {
  return `http://${await listen(createServer(handler))}`;
}

export async function scripted(script, options?) {
  const model = await startScriptedModel(script, options);
  onTestFinished(() => model.close());
  return model;
}

/** A provider's entry for models.json. */
export function provider(baseUrl, fields = {}) {
  return { baseUrl, api: "openai-completions", apiKey: "key", models: [{ id: "m" }], ...fields };
}

export function terminal(box, args = [], env = {}) {
  const screen = openTerminal(process.execPath, [PI, ...args], { cwd: box.project, env: { ...box.env, ...env } });
  onTestFinished(() => screen.close());
  return screen;
}

export const NO_RETRIES = { retry: { enabled: false } };

export const jsonLines = (text) =>
  text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
