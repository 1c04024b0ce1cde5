import { readFileSync } from "node:fs";

export const user = (text) => ({ role: "user", content: [{ type: "text", text }], timestamp: 1 });

export const assistant = (text, stopReason = "stop") => ({
  role: "assistant",
  content: [{ type: "text", text }],
  api: "openai-completions",
  provider: "scripted",
  model: "scripted",
  usage: {
    input: 1,
    output: 1,
    cacheRead: 0,
    cacheWrite: 0,
    totalTokens: 2,
    cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: 0 },
  },
  stopReason,
  timestamp: 1,
});

export function turn(manager, prompt, reply = `re ${prompt}`) {
  return [manager.appendMessage(user(prompt)), manager.appendMessage(assistant(reply))];
}

/** What the model would be shown, one string a message. */
export const said = (manager) =>
  manager
    .buildSessionContext()
    .messages.map((message) => message.summary ?? message.content[0]?.text ?? message.content);

export const jsonl = (entries) => entries.map((entry) => `${JSON.stringify(entry)}\n`).join("");

export const linesOf = (path) => readFileSync(path, "utf8").trimEnd().split("\n");
