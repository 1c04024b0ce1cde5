import { onTestFinished } from "vitest";
import type { ExtensionError, ExtensionFactory } from "../../src/core/extensions/types.ts";
import type { Script } from "../../src/sdk/testing/scripted-server.ts";
import { createTestAgent, type TestAgentOptions } from "../../src/sdk/testing/test-agent.ts";
import { sandboxWithModel } from "../support/model.ts";

type Options = TestAgentOptions & { settings?: object };

/** A session in this process with the given extensions. It records its events and its extensions' errors. */
export async function start({ settings = {}, ...options }: Options, ...extensions: ExtensionFactory[]) {
  const agentFiles = { "settings.json": { retry: { baseDelayMs: 1 }, ...settings }, ...options.agentFiles };
  const agent = await createTestAgent({ packages: [], extensions, ...options, agentFiles });
  onTestFinished(() => agent.close());
  const { session } = agent;
  const events: any[] = [];
  const errors: ExtensionError[] = [];
  session.subscribe((event) => events.push(event));
  await session.bindExtensions({ onError: (error) => errors.push(error) });
  return {
    ...agent,
    session,
    events,
    errors,
    ofType: (type: string) => events.filter((event) => event.type === type),
    entries: () => session.sessionManager.getEntries() as any[],
    /** The texts that a request carried, without the system prompt. */
    sent: (index = -1) => agent.requests.at(index).messages.map(({ text }) => text),
    results: () => session.messages.filter(({ role }) => role === "toolResult") as any[],
  };
}

/** A sandbox for the real command, with `files` in its agent folder. */
export async function startCommand(replies: Script, files: Record<string, unknown> = {}) {
  const started = await sandboxWithModel(replies);
  started.box.writeAgent(files);
  return started;
}

export const text = (value: string) => ({ content: [{ type: "text" as const, text: value }], details: {} });

export function tool(name: string, execute: (...args: any[]) => unknown = () => text(`${name} ran`), more = {}): any {
  return { name, label: name, description: name, parameters: { type: "object", properties: {} }, execute, ...more };
}

export const calls = (...names: string[]) => ({ toolCalls: names.map((name) => ({ name, arguments: {} })) });
export const call = (name: string, args: Record<string, unknown>) => ({ toolCalls: [{ name, arguments: args }] });

export function gate() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { open, opened };
}
