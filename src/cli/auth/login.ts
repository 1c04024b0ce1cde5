import { createInterface } from "node:readline/promises";
import { Writable } from "node:stream";
import { text as readAll } from "node:stream/consumers";
import type { AuthEvent, AuthInteraction, AuthPrompt } from "@earendil-works/pi-ai";
import { errorMessage, PierError } from "../../base/errors.ts";
import { plainText } from "../../base/plain-text.ts";
import { openInBrowser } from "../../base/web/open-in-browser.ts";
import { canAsk, note, print, styled } from "../output.ts";
import { connect } from "./connect.ts";

export interface LoginFlags {
  apiKey?: boolean;
  browser: boolean;
}

type ReadLine = (question: string, prompt: AuthPrompt) => Promise<string>;

/** Unlike `ask`, it can hide what is typed, and be withdrawn when the browser answers first. */
async function readFromTerminal(question: string, { type, signal }: AuthPrompt): Promise<string> {
  const isSecret = type === "secret";
  const output = isSecret ? new Writable({ write: (_chunk, _encoding, done) => done() }) : process.stderr;
  const lines = createInterface({ input: process.stdin, output, terminal: true });
  const label = `${plainText(question).replace(/:?\s*$/, "")}: `;
  if (isSecret) process.stderr.write(label);
  const closed = new Promise<never>((_, reject) => lines.once("close", () => reject(new Error("it was cancelled"))));
  try {
    return (await Promise.race([lines.question(label, { signal }), closed])).trim();
  } finally {
    lines.close();
    if (isSecret) note();
  }
}

/** Each line of the input answers one question. */
async function pipedAnswers(): Promise<ReadLine> {
  const answers = (await readAll(process.stdin)).split("\n");
  return async () => answers.shift()?.trim() ?? "";
}

async function answer(prompt: AuthPrompt, readLine: ReadLine, { browser }: LoginFlags): Promise<string> {
  if (prompt.type !== "select") {
    const line = await readLine(prompt.message, prompt);
    if (!line && prompt.type === "secret") throw new Error("no key was given");
    return line;
  }
  // A flow that has a default means the browser by it.
  const options = prompt.options.filter(({ id }) => !prompt.default || (id === prompt.default) === browser);
  if (options.length === 1 && options[0]) return options[0].id;
  note(prompt.message);
  for (const [index, { label }] of options.entries()) note(`  ${index + 1}. ${label}`);
  const chosen = options[Number(await readLine("Number", prompt)) - 1];
  if (!chosen) throw new Error(`the choice must be a number from 1 to ${options.length}`);
  return chosen.id;
}

function show(event: AuthEvent, { browser }: LoginFlags): void {
  if (event.type === "auth_url") {
    note("Sign in at ", styled("cyan", event.url));
    if (event.instructions) note(event.instructions);
    if (browser) openInBrowser(event.url);
  } else if (event.type === "device_code") {
    note("Open ", styled("cyan", event.verificationUri), " and enter the code ", styled("bold", event.userCode));
  } else {
    note(event.message);
    for (const link of (event.type === "info" && event.links) || []) note("  ", styled("cyan", link.url));
  }
}

export async function login(name: string, flags: LoginFlags): Promise<void> {
  const { runtime, provider } = await connect({ provider: name });
  const type = runtime.getProvider(provider)?.auth.oauth && !flags.apiKey ? "oauth" : "api_key";
  if (type === "oauth" && !canAsk()) {
    throw new PierError("NEEDS_TERMINAL", `signing in to ${provider} needs a terminal`, {
      hint: `to store a key from a script, pipe it to \`pi auth login ${provider} --api-key\``,
    });
  }
  const readLine = process.stdin.isTTY ? readFromTerminal : await pipedAnswers();
  const interaction: AuthInteraction = {
    prompt: (prompt) => answer(prompt, readLine, flags),
    notify: (event) => show(event, flags),
  };
  await runtime.login(provider, type, interaction).catch((cause) => {
    throw new PierError("LOGIN_FAILED", `could not log in to ${provider}: ${errorMessage(cause)}`, {
      detail: "Nothing was stored.",
      hint: "run the command again",
      cause,
    });
  });
  print(type === "oauth" ? `Signed in to ${provider}.` : `Stored the key for ${provider}.`);
}
