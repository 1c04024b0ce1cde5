import { expect, test } from "vitest";
import { choose, colorOf, enter, extension, moveTo, openPi, startPi, themeFile } from "./support.ts";

const MODELS = [{ id: "scripted", reasoning: true }, { id: "second" }, { id: "third" }];

test("/model switches for this run, Ctrl+S saves the default, and Ctrl+P cycles through the scope", async () => {
  const { pi, model, settings } = await startPi({ models: MODELS, replies: ["Answered"] });
  await enter(pi, "/model scripted/second", "Model: scripted/second");
  await enter(pi, "hello", "Answered");
  expect(model.requests[0]?.model).toBe("second");
  expect(settings().defaultModel).toBe("scripted");

  pi.press("ctrl+l");
  await moveTo(pi, "third");
  pi.press("ctrl+s");
  await pi.waitFor("Default model: scripted/third");
  expect(settings().defaultModel).toBe("third");

  pi.submit("/scoped-models");
  await choose(pi, "second");
  await choose(pi, "third");
  pi.press("ctrl+s", "escape", "ctrl+p");
  await pi.waitFor(/% of .*scripted\/second/);
  expect(settings().enabledModels).toEqual(["scripted/second", "scripted/third"]);
});

test("/thinking and Shift+Tab set the level that is sent", async () => {
  const { pi, model } = await startPi({ models: MODELS, replies: ["Answered"] });
  await enter(pi, "/thinking huge", /has no thinking level "huge"[\s\S]*choose from off, /);
  pi.submit("/thinking");
  await choose(pi, "low");
  await pi.waitFor("thinking low");
  pi.press("shift+tab", "shift+tab");
  await pi.waitFor("thinking high");
  await enter(pi, "hello", "Answered");
  expect(JSON.stringify(model.requests[0]?.body)).toContain('"reasoning_effort":"high"');
});

test("/login stores a key without showing it and chooses a model, and /logout removes it", async () => {
  const { box } = await startPi();
  box.writeAgent({ "settings.json": {}, "models.json": { providers: {} } });
  const pi = openPi(box, ["--offline"]);
  await pi.waitFor("no model: /login");
  await enter(pi, "/login groq", "Sign in to Groq");
  await pi.waitFor("submit");
  await enter(pi, "a-made-up-key", "Model: groq/");
  expect(pi.output()).not.toContain("a-made-up-key");
  expect(box.readJson(`${box.agentDir}/auth.json`)).toEqual({ groq: { type: "api_key", key: "a-made-up-key" } });
  pi.submit("/logout");
  await choose(pi, "Groq");
  await pi.waitFor("Removed the credentials");
  expect(box.readJson(`${box.agentDir}/auth.json`)).toEqual({});
});

test("/settings previews a theme, puts it back on Escape, and saves what is chosen", async () => {
  const { pi, settings } = await startPi({ agent: { "themes/ruby.json": themeFile("ruby", "#ff0000") } });
  const original = colorOf(pi, "Pier");
  pi.submit("/settings");
  await choose(pi, "Theme  ");
  await moveTo(pi, "ruby");
  await pi.waitFor(() => colorOf(pi, "Pier") === 0xff0000);
  pi.press("escape");
  await pi.waitFor(() => colorOf(pi, "Pier") === original);
  expect(settings().theme).toBeUndefined();
  await choose(pi, "Theme  ");
  await choose(pi, "ruby");
  await pi.waitFor("Theme: ruby");
  await choose(pi, "Compact automatically");
  await pi.waitFor("Compact automatically: off");
  expect(settings()).toMatchObject({ theme: "ruby", compaction: { enabled: false } });
  expect(colorOf(pi, "Pier")).toBe(0xff0000);
});

test("the theme follows a terminal that reports turning light", async () => {
  const { pi } = await startPi();
  const dark = colorOf(pi, "Pier");
  pi.type("\x1b[?997;2n");
  await pi.waitFor(() => colorOf(pi, "Pier") !== dark);
});

test("/copy and /export hand the conversation on, and never overwrite a session", async () => {
  const { pi, box } = await startPi({ replies: ["Worth keeping"] });
  await enter(pi, "/export", "no messages to export");
  await enter(pi, "hello", "Worth keeping");
  await enter(pi, "/copy", "Copied");
  expect(pi.output()).toContain(`\x1b]52;c;${btoa("Worth keeping")}`);
  await enter(pi, '/export "my page.html"', "Exported to");
  expect(box.read("my page.html")).toContain("Worth keeping");
  await enter(pi, "/export copy.jsonl", "copy.jsonl");
  await enter(pi, "/export copy.jsonl", "already exists");
  await openPi(box, ["--session", "copy.jsonl"]).waitFor("Worth keeping");
});

test("/login runs an extension's sign-in, which Escape cancels without storing anything", async () => {
  const provider = extension(`pi.registerProvider("harbour", {
    baseUrl: "http://127.0.0.1:1/v1", api: "openai-completions", models: [],
    oauth: {
      name: "Harbour",
      async login(callbacks) {
        const team = await callbacks.onSelect({ message: "Which team?", options: [{ id: "a", label: "Anchors" }, { id: "b", label: "Buoys" }] });
        const code = await callbacks.onPrompt({ message: "Your code" });
        return { access: team + code, refresh: "r", expires: Date.now() + 1e9 };
      },
      refreshToken: async (credentials) => credentials,
      getApiKey: ({ access }) => access,
    },
  });`);
  const { pi, box } = await startPi({
    agent: { "extensions/harbour.ts": provider, "auth.json": {} },
    args: ["--offline"],
  });
  const begin = async () => {
    pi.submit("/login harbour");
    await choose(pi, "Buoys");
    await pi.waitFor("Your code");
  };
  await begin();
  pi.press("escape");
  await enter(pi, "/logout", "No credentials are stored");
  await begin();
  await enter(pi, "42", "Signed in to");
  expect(box.readJson(`${box.agentDir}/auth.json`).harbour).toMatchObject({ type: "oauth", access: "b42" });
});

test("a setting that cannot be saved holds for this run, and the broken file is left alone", async () => {
  const { pi, box } = await startPi();
  box.writeAgent({ "settings.json": "{ broken" });
  pi.press("ctrl+t");
  await pi.waitFor(/Thinking is hidden[\s\S]*cannot be saved/);
  expect(box.read(`${box.agentDir}/settings.json`)).toBe("{ broken");
});
