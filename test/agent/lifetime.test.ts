import { expect, test, vi } from "vitest";
import { createHeadlessUI } from "../../src/core/extensions/headless-ui.ts";
import { runFactory } from "../../src/core/extensions/run-factory.ts";
import { createExtensionRuntime } from "../../src/core/extensions/runtime.ts";
import type { ExtensionAPI, ExtensionFactory } from "../../src/core/extensions/types.ts";
import { createSyntheticSourceInfo } from "../../src/core/resources.ts";
import { start, tool } from "./support.ts";

function build(factory: ExtensionFactory, runtime = createExtensionRuntime(), timeoutMs?: number) {
  return runFactory(factory, {
    path: "ext",
    sourceInfo: createSyntheticSourceInfo("ext", { source: "test" }),
    cwd: ".",
    runtime,
    timeoutMs,
  });
}

test("a factory that throws or overruns leaves nothing behind", async () => {
  const runtime = createExtensionRuntime();
  const heard = vi.fn();
  let kept!: ExtensionAPI;
  const failing = build((pi) => {
    pi.events.on("ping", heard);
    throw new Error("late");
  }, runtime);
  await expect(failing).rejects.toThrow("late");
  const hanging = build(
    (pi) =>
      new Promise(() => {
        kept = pi;
        pi.events.on("ping", heard);
      }),
    runtime,
    10,
  );
  await expect(hanging).rejects.toThrow("did not finish loading");
  runtime.events.emit("ping", 1);
  expect(heard).not.toHaveBeenCalled();
  expect(() => kept.registerTool(tool("t"))).toThrow("failed to load");
});

test("what cannot work is refused at registration", async () => {
  await expect(build((pi) => pi.registerTool(tool("t", undefined, { parameters: undefined })))).rejects.toThrow(
    "no parameter schema",
  );
  await expect(build((pi) => pi.registerCommand("c", {} as never))).rejects.toThrow("not a function");
  await expect(build((pi) => pi.sendUserMessage("hi"))).rejects.toThrow("needs a session");
  await expect(build((pi: any) => pi.registerMcpServer("x", {}))).rejects.toThrow("not supported");
});

test("a swap releases all that the old version held, and disturbs nobody else", async () => {
  const log: string[] = [];
  const screen = new Map<string, unknown>();
  const { session, prompt, requests } = await start({ replies: ["ok"] }, (pi) => {
    pi.on("session_shutdown", () => void log.push("bystander stopped"));
    pi.on("session_start", ({ reason }) => void (reason === "reload" && log.push("bystander started")));
  });
  const uiContext: any = {
    ...createHeadlessUI({} as never),
    setStatus: (key: string, value: unknown) => (value ? screen.set(key, value) : screen.delete(key)),
    custom: (factory: any) => new Promise((done) => factory(null, null, null, done)),
    confirm: (...args: any[]) => new Promise((done) => args[2].signal.addEventListener("abort", () => done(false))),
  };
  await session.bindExtensions({ uiContext });
  const { runtime } = session.resourceLoader.getExtensions();
  const apis: ExtensionAPI[] = [];
  const dialogs: Promise<unknown>[] = [];
  const version = (name: string) =>
    build((pi) => {
      apis.push(pi);
      pi.registerTool(tool(name));
      pi.registerCommand(name, { handler() {} });
      pi.registerProvider("shared", {
        baseUrl: "http://127.0.0.1:1",
        api: "openai-completions",
        apiKey: "k",
        models: [{ id: name }] as never,
      });
      pi.events.on("ping", () => log.push(`${name} heard`));
      pi.on("session_shutdown", () => void log.push(`${name} stopped`));
      pi.on("session_start", (_, { ui }) => {
        log.push(`${name} started`);
        ui.setStatus(name, "on");
        dialogs.push(
          ui.custom(() => ({}) as never),
          ui.confirm("Sure?", ""),
        );
      });
    }, runtime);

  await session.replaceExtension("ext", await version("v1"));
  await session.replaceExtension("ext", await version("v2"));
  runtime.events.emit("ping", 1);
  await prompt("go");
  expect(log).toEqual(["v1 started", "v1 stopped", "v2 started", "v2 heard"]);
  expect([...screen.keys()]).toEqual(["v2"]);
  expect(await Promise.all(dialogs.slice(0, 2))).toEqual([undefined, false]);
  expect(requests[0].tools.filter((name) => name.startsWith("v"))).toEqual(["v2"]);
  expect(session.extensionRunner.getRegisteredCommands().map(({ name }) => name)).toEqual(["v2"]);
  expect(session.modelRuntime.getModels("shared").map(({ id }) => id)).toEqual(["v2"]);
  expect(() => apis[0].getActiveTools()).toThrow("reloaded");

  await session.replaceExtension("ext", undefined);
  expect(session.modelRuntime.getModels("shared")).toEqual([]);
});

test("a full reload is one shutdown and one start, keeps flags, and is refused during a reply", async () => {
  const log: string[] = [];
  const { session } = await start({ replies: [{ hold: true }], flags: { level: "high" } }, (pi) => {
    pi.registerFlag("level", { type: "string", default: "low" });
    pi.on("session_start", ({ reason }) => void log.push(`start ${reason} ${pi.getFlag("level")}`));
    pi.on("session_shutdown", ({ reason }) => void log.push(`stop ${reason}`));
  });
  await session.reload();
  expect(log).toEqual(["start startup high", "stop reload", "start reload high"]);
  await new Promise<void>((started) => void session.prompt("go", { preflightResult: () => started() }));
  await expect(session.reload()).rejects.toThrow("while the agent is working");
});

test("after a new session, the old context fails clearly and the new one works", async () => {
  let fromOld: unknown;
  const starts: string[] = [];
  const { runCommand, requests } = await start({ replies: ["ok"] }, (pi) => {
    pi.on("session_start", ({ reason }) => void starts.push(reason));
    pi.registerCommand("fresh", {
      async handler(_, ctx) {
        await ctx.newSession({ withSession: (next) => next.sendUserMessage("hello") });
        fromOld = await Promise.resolve()
          .then(() => ctx.cwd)
          .catch(String);
      },
    });
  });
  await runCommand("fresh");
  expect(fromOld).toContain("closed or replaced");
  expect(requests[0].lastText).toBe("hello");
  expect(starts).toEqual(["startup", "new"]);
});

test("a listener's error on the bus never reaches the sender", async () => {
  const { runCommand, errors } = await start(
    {},
    (pi) => void pi.events.on("ping", () => JSON.parse("{")),
    (pi) => pi.registerCommand("ping", { handler: () => pi.events.emit("ping", 1) }),
  );
  await runCommand("ping");
  expect(errors).toMatchObject([{ event: 'pi.events "ping"' }]);
});

test("a program can see a factory's providers before there is a session", async () => {
  const runtime = createExtensionRuntime();
  await build((pi) => pi.registerProvider("mine", { baseUrl: "http://127.0.0.1:1" }), runtime);
  expect(runtime.pendingProviderRegistrations).toMatchObject([{ name: "mine", extensionPath: "ext" }]);
});
