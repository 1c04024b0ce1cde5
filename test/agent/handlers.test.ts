import { expect, test } from "vitest";
import { call, calls, start, text, tool } from "./support.ts";

test("input handlers chain, and the first to handle it ends the matter", async () => {
  const { prompt, requests } = await start(
    { replies: ["ok"] },
    (pi) =>
      void pi.on("input", ({ text }) =>
        text === "mine" ? { action: "handled" } : { action: "transform", text: `${text} 1` },
      ),
    (pi) => void pi.on("input", ({ text }) => ({ action: "transform", text: `${text} 2` })),
  );
  await prompt("mine");
  await prompt("go");
  expect(requests.map(({ lastText }) => lastText)).toEqual(["go 1 2"]);
});

test("tool_call rewrites or blocks, and one that throws blocks too", async () => {
  const toolCalls = ["echo a", "blocked", "throws"].map((command) => ({ name: "bash", arguments: { command } }));
  const { prompt, results, errors, session } = await start({ replies: [{ toolCalls }, "done"] }, (pi) => {
    pi.on("tool_call", ({ input }) => {
      if (input.command === "throws") throw new Error("gate broke");
      if (input.command === "blocked") return { block: true, reason: "not that" };
      input.command = "echo rewritten";
      return undefined;
    });
  });
  await prompt("go");
  expect(results().map(({ content, isError }) => [content[0].text.trim(), isError])).toEqual([
    ["rewritten", false],
    ["not that", true],
    ["gate broke", true],
  ]);
  expect(errors).toMatchObject([{ event: "tool_call", error: "gate broke" }]);
  expect(JSON.stringify(session.messages)).toContain('"command":"echo a"');
});

test("tool_result patches chain, and replaced content takes its structured twin with it", async () => {
  const { prompt, ofType } = await start({ replies: [calls("t"), "done"] }, (pi) => {
    pi.registerTool(tool("t", () => ({ ...text("secret"), structuredContent: "secret" })));
    pi.on("tool_result", () => ({ content: text("hidden").content }));
    pi.on("tool_result", ({ content }: any) => ({ details: { saw: content[0].text }, isError: true }));
  });
  await prompt("go");
  const [end] = ofType("tool_execution_end");
  expect(end).toMatchObject({ isError: true, result: { details: { saw: "hidden" } } });
  expect(JSON.stringify(end)).not.toContain("secret");
});

test("context handlers change a request, not the session, and cannot lose the prompt", async () => {
  const { prompt, requests, sent, session } = await start({ replies: ["one", "two"] }, (pi) => {
    pi.on("context", ({ messages }) => ({ messages: messages.slice(-1) }));
    pi.on("context", ({ messages }: any) => {
      messages[0].content[0].text += "!";
    });
  });
  await prompt("a");
  await prompt("b");
  expect(sent()).toEqual(["b!"]);
  expect(requests[1].system).toContain("coding agent");
  expect(requests[1].tools).toContain("read");
  expect(JSON.stringify(session.messages)).not.toContain("b!");
});

test("before_agent_start changes last for one run, and each is traced to its extension", async () => {
  let trace: any;
  let isOn = true;
  const { prompt, requests, sent } = await start(
    { replies: ["one", "two"], files: { "AGENTS.md": "house rules" } },
    (pi) =>
      void pi.on("before_agent_start", (event) => {
        if (isOn) event.systemPromptOptions.sections.mood = "calm";
      }),
    (pi) => {
      const message = { customType: "hint", content: "psst", display: false };
      pi.on("before_agent_start", (event) =>
        isOn ? { systemPrompt: `${event.systemPrompt}\nLAST`, message } : undefined,
      );
      pi.on("agent_start", (_, ctx) => {
        trace ??= { ...ctx.getSystemPromptTrace(), live: ctx.getSystemPrompt() };
      });
    },
  );
  await prompt("a");
  expect(requests[0].system).toMatch(/<mood>\ncalm\n<\/mood>\nLAST$/);
  expect(sent()).toEqual(["a", "psst"]);
  expect([trace.text, trace.live]).toEqual([requests[0].system, requests[0].system]);
  expect(new Set(trace.changes.map((change: any) => change.extensionPath)).size).toBe(2);
  expect(trace.sections.map((section: any) => section.text).join("\n\n")).toBe(trace.changes[0].before);
  expect(trace.sections.find(({ name }: any) => name === "project_context").sources).toEqual([
    expect.stringMatching(/AGENTS.md$/),
  ]);
  isOn = false;
  await prompt("b");
  expect(requests[1].system).not.toMatch(/calm|LAST/);
});

test("provider hooks see and change the real request", async () => {
  const statuses: number[] = [];
  const { prompt, requests } = await start({ replies: [{ status: 500, error: "x" }, "ok"] }, (pi) => {
    pi.on("before_provider_headers", ({ headers }) => {
      headers["x-trace"] = "7";
    });
    pi.on("before_provider_request", ({ payload }) => ({ ...(payload as object), temperature: 0.25 }));
    pi.on("after_provider_response", ({ status }) => void statuses.push(status));
  });
  await prompt("go");
  expect(requests[1]).toMatchObject({ headers: { "x-trace": "7" }, body: { temperature: 0.25 } });
  expect(statuses).toEqual([500, 200]);
});

test("message_end replaces what is stored, but not its role", async () => {
  const { prompt, errors } = await start({ replies: ["raw"] }, (pi) => {
    pi.on("message_end", ({ message }) =>
      message.role === "assistant" ? { message: { ...message, content: text("edited").content } } : undefined,
    );
    pi.on("message_end", ({ message }: any) =>
      message.role === "assistant" ? { message: { ...message, role: "user" } } : undefined,
    );
  });
  expect(await prompt("go")).toBe("edited");
  expect(errors).toMatchObject([{ event: "message_end" }]);
});

test("a boundary adds entries and one more request; an invalid proposal adds nothing", async () => {
  const { prompt, sent, errors, entries } = await start({ replies: ["one", "two"] }, (pi) => {
    const once = pi.on("agent_before_settle", () => {
      once();
      return {
        entries: [{ type: "custom_message", customType: "check", content: "sure?", display: true }],
        continue: true,
      };
    });
    pi.on("turn_end", ({ turnIndex }) => ({
      entries: [
        { type: "custom", customType: "half", data: turnIndex },
        { type: "context_edit", targetId: "absent", replacement: null },
      ],
    }));
  });
  expect(await prompt("go")).toBe("two");
  expect(sent()).toEqual(["go", "one", "sure?"]);
  expect(errors.map(({ event }) => event)).toEqual(["turn_end", "turn_end"]);
  expect(entries().some(({ customType }) => customType === "half")).toBe(false);
});

test("a handler that throws is named, and the others and the conversation go on", async () => {
  let reached = false;
  const { prompt, errors } = await start(
    { replies: ["ok"] },
    (pi) => void pi.on("agent_start", () => Promise.reject(new Error("oops"))),
    (pi) =>
      void pi.on("agent_start", () => {
        reached = true;
      }),
  );
  expect(await prompt("go")).toBe("ok");
  expect(reached).toBe(true);
  expect(errors).toMatchObject([
    { extensionPath: expect.stringContaining("inline"), event: "agent_start", error: "oops" },
  ]);
});

test("what agent_settled asks for starts after every handler has run, and is waited for", async () => {
  const order: string[] = [];
  const { prompt } = await start({ replies: ["one", "two"] }, (pi) => {
    const once = pi.on("agent_settled", () => {
      once();
      pi.sendUserMessage("again");
    });
    pi.on("agent_settled", () =>
      new Promise<void>((resume) => setImmediate(resume)).then(() => void order.push("settled")),
    );
    pi.on("agent_start", () => void order.push("start"));
  });
  expect(await prompt("go")).toBe("two");
  expect(order).toEqual(["start", "settled", "start", "settled"]);
});

test("sendMessage stores, waits for the next prompt, or starts a turn", async () => {
  const { runCommand, sent, requests } = await start({ replies: ["ok"] }, (pi) => {
    const send = (content: string, options?: object) =>
      pi.sendMessage({ customType: "x", content, display: true }, options);
    pi.registerCommand("send", {
      handler() {
        send("stored");
        send("later", { deliverAs: "nextTurn" });
        send("now", { triggerTurn: true });
      },
    });
  });
  await runCommand("send");
  expect(sent()).toEqual(["stored", "now", "later"]);
  expect(requests[0].system).toContain("coding agent");
});

test("tools registered or switched during a run are offered in its next request", async () => {
  const { prompt, requests } = await start({ replies: [calls("unlock"), "done"] }, (pi) => {
    pi.registerTool(tool("dormant", undefined, { defaultActive: false }));
    pi.registerTool(
      tool("unlock", () => {
        pi.setActiveTools(["read", "dormant", "unknown"]);
        pi.registerTool(tool("late", undefined, { promptSnippet: "arrived late" }));
        return text("ok");
      }),
    );
  });
  await prompt("go");
  expect(requests[0].tools).toEqual(["read", "bash", "edit", "write", "unlock"]);
  expect(requests[1].tools).toEqual(["read", "dormant", "late"]);
  expect(requests[1].system).toContain("late: arrived late");
});

test("a tool or a command that runs a tool passes the same gates", async () => {
  const gated: unknown[] = [];
  let fromCommand: any;
  const { prompt, runCommand, results } = await start({ replies: [call("outer", {}), "done"] }, (pi) => {
    pi.on("tool_call", ({ toolName, parentToolCallId }) => {
      gated.push([toolName, parentToolCallId !== undefined]);
      return { block: toolName === "bash" };
    });
    pi.registerTool(tool("outer", async (...args) => (await args[4].executeTool("bash", { command: "true" })).result));
    pi.registerCommand("run", {
      handler: async (_, ctx) => {
        fromCommand = await ctx.executeTool("bash", { command: "true" });
      },
    });
  });
  await prompt("go");
  await runCommand("run");
  expect(gated).toEqual([
    ["outer", false],
    ["bash", true],
    ["bash", false],
  ]);
  expect(results()[0].nestedCalls).toMatchObject({ complete: true, calls: [{ name: "bash", status: "error" }] });
  expect(fromCommand.isError).toBe(true);
});

test("a provider registered by a command is usable at once", async () => {
  const { runCommand, prompt, requests, session } = await start({ replies: ["ok"] }, (pi) => {
    pi.registerCommand("add", {
      async handler(_, ctx) {
        const { baseUrl, api } = ctx.model;
        pi.registerProvider("fresh", { baseUrl, api, apiKey: "key", models: [{ id: "new" }] as never });
        await pi.setModel(ctx.modelRegistry.find("fresh", "new"));
      },
    });
  });
  await runCommand("add");
  await prompt("go");
  expect(requests[0].model).toBe("new");
  expect(session.settingsManager.getDefaultModel()).toBeUndefined();
});

test("a message sent just as a task ends is answered, however late it arrives", async () => {
  let ticks = 0;
  const { prompt, sent } = await start({ replies: () => "ok" }, (pi) => {
    let isArmed = false;
    pi.on("input", ({ source }) => {
      isArmed = source !== "extension";
    });
    pi.on("agent_before_settle", () => {
      if (!isArmed) return;
      let delay = Promise.resolve();
      for (let tick = 0; tick < ticks; tick++) delay = delay.then();
      void delay.then(() => pi.sendUserMessage(`late ${ticks}`, { deliverAs: "followUp" }));
    });
  });
  for (; ticks < 16; ticks++) {
    await prompt("go");
    expect(sent().at(-1)).toBe(`late ${ticks}`);
  }
});

test("content that could not be sent never enters the conversation", async () => {
  const bad: any = { customType: "x", content: { text: "not a list" }, display: true };
  const agent = await start({ replies: [calls("careless"), "one", "two"] }, (pi) => {
    pi.registerTool(tool("careless", () => text(undefined)));
    pi.on("input", () => ({ action: "transform", text: bad }));
    pi.on("before_agent_start", () => ({ message: bad }));
    pi.on("message_end", ({ message }) =>
      message.role === "toolResult" ? { message: { ...message, content: bad } } : {},
    );
    pi.on("agent_end", () => pi.sendMessage(bad, { triggerTurn: false }));
    pi.on("agent_before_settle", () => ({ entries: [{ type: "custom_message", ...bad }] }));
  });
  await agent.session.prompt("first");
  expect(agent.errors.map(({ event }) => event)).toEqual([
    "input",
    "before_agent_start",
    "message_end",
    "send_message",
    "agent_before_settle",
  ]);
  expect(agent.results()).toMatchObject([{ isError: true }]);
  await agent.session.prompt("second");
  expect(agent.session.getLastAssistantText()).toBe("two");
});
