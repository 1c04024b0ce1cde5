import { expect, test } from "vitest";
import { calls, startCommand } from "./support.ts";

const extension = (body: string) => `export default function (pi) { ${body} }`;
const offering = (name: string, result: string) =>
  extension(`pi.registerTool({ name: "${name}", label: "t", description: "d", parameters: { type: "object" },
    execute: async () => ({ content: [{ type: "text", text: "${result}" }] }) });`);

test("of two tools with one name the flag's wins, then the project's, then the user's, and both are named", async () => {
  const reply = (request: any) => (request.messages.at(-1).role === "tool" ? request.lastText : calls("same"));
  const { box } = await startCommand(reply, { "extensions/user.ts": offering("same", "user") });
  box.writeProject({ ".pi/extensions/project.ts": offering("same", "project"), "flag.ts": offering("same", "flag") });
  const { stdout, stderr } = await box.ok(["-a", "-p", "go"]);
  expect(stdout.trim()).toBe("project");
  expect(stderr).toMatch(/"same" of \S+project\.ts is used instead of the one of \S+user\.ts/);
  expect((await box.ok(["-a", "-e", "./flag.ts", "-p", "go"])).stdout.trim()).toBe("flag");
});

test("commands with one name are numbered", async () => {
  const command = (word: string) =>
    extension(`pi.registerCommand("same", { handler: () => pi.sendUserMessage("${word}") });`);
  const { box } = await startCommand((request) => request.lastText, {
    "extensions/a.ts": command("first"),
    "extensions/b.ts": command("second"),
  });
  expect((await box.ok(["-p", "/same:2"])).stdout.trim()).toBe("second");
});

test("a misspelt event warns and suggests the right name", async () => {
  const { box } = await startCommand(["ok"], { "extensions/a.ts": extension(`pi.on("tool_cal", () => {});`) });
  expect((await box.ok(["-p", "go"])).stderr).toMatch(/a\.ts.*"tool_cal".*did you mean "tool_call"/s);
});

test("a command that throws, or sets an exit code, decides how a print run ends", async () => {
  const { box } = await startCommand([], {
    "extensions/a.ts": extension(`pi.registerCommand("boom", { handler() { throw new Error("no luck"); } });
      pi.registerCommand("three", { handler: (_, ctx) => ctx.setExitCode(3) });`),
  });
  expect(await box.run(["-p", "/boom"])).toMatchObject({ code: 1, stderr: expect.stringContaining("no luck") });
  expect((await box.run(["-p", "/three"])).code).toBe(3);
});

test("a late error is reported under the extension's name, and the conversation goes on", async () => {
  const { box } = await startCommand(["finished"], {
    "extensions/quiet.ts": extension(""),
    "extensions/timer.ts": extension(`pi.on("agent_start", () => new Promise((resume) => {
      setTimeout(() => { setTimeout(resume); throw new Error("from a timer"); });
    }));`),
  });
  const { stdout, stderr } = await box.ok(["-p", "go"]);
  expect(stdout.trim()).toBe("finished");
  expect(stderr).toMatch(/timer\.ts.*from a timer/s);
});

test("a resumed session keeps its choice of built-in tools, and gains those of a new extension", async () => {
  const { box, model } = await startCommand(["one", "two"]);
  await box.ok(["--tools", "+grep,-write", "-p", "a"]);
  box.writeAgent({ "extensions/new.ts": offering("newcomer", "x") });
  await box.ok(["-c", "-p", "b"]);
  expect(model.requests[1].tools).toEqual(["read", "bash", "edit", "grep", "newcomer"]);
});

test("no extension can activate a tool that --tools leaves out", async () => {
  const { box, model } = await startCommand(["ok"], {
    "extensions/a.ts": extension(`pi.on("session_start", () => pi.setActiveTools(["read", "bash"]));`),
  });
  await box.ok(["--tools", "re*", "-p", "go"]);
  expect(model.requests[0].tools).toEqual(["read"]);
});

test("templates and skills expand, and only a skill's metadata enters the prompt", async () => {
  const { box, model } = await startCommand(["a", "b"], {
    "prompts/fix.md": "---\ndescription: Fix\n---\nFix $1 in ${2:-the code}",
    "skills/tidy/SKILL.md": "\ufeff---\r\nname: tidy\r\ndescription: Tidies <things>\r\n---\r\nTHE BODY\r\n",
    "skills/manual/SKILL.md": "---\nname: manual\ndescription: By hand\ndisable-model-invocation: true\n---\nx",
  });
  await box.ok(["-p", "/fix typos", "/skill:tidy the desk"]);
  const [first, second] = model.requests;
  expect(first.lastText).toBe("Fix typos in the code");
  expect(first.system).toContain("Tidies &lt;things&gt;");
  expect(first.system).not.toMatch(/THE BODY|By hand/);
  expect(second.lastText).toMatch(
    /^<skill name="tidy" location=".*SKILL\.md">\n.*\n\nTHE BODY\n<\/skill>\n\nthe desk$/,
  );
});

test("past the budget, skills are listed by name only, and the prompt says so", async () => {
  const skill = (index: number) => [
    `skills/s${index}/SKILL.md`,
    `---\nname: s${index}\ndescription: ${"wordy ".repeat(100)}\n---\nx`,
  ];
  const { box, model } = await startCommand(
    ["ok"],
    Object.fromEntries(Array.from({ length: 80 }, (_, index) => skill(index))),
  );
  await box.ok(["-p", "go"]);
  expect(model.requests[0].system).toMatch(/only their names.*skills\/NAME\/SKILL\.md: s0, /s);
  expect(model.requests[0].system).not.toContain("wordy");
});

test("a prompt that opens with three dashes is the message", async () => {
  const { box, model } = await startCommand(["ok"]);
  await box.ok(["-p", "---\ntitle: x\n---\nhello"]);
  expect(model.requests[0].lastText).toBe("---\ntitle: x\n---\nhello");
});

test("a print run waits for a compaction that an extension began, and for what follows it", async () => {
  const { box } = await startCommand(["first", "SUMMARY", "carried on"], {
    "settings.json": { compaction: { keepRecentTokens: 1 } },
    "extensions/a.ts": extension(`const once = pi.on("agent_settled", (_, ctx) => {
      once();
      ctx.compact({ onComplete: () => pi.sendUserMessage("continue") });
    });`),
  });
  expect((await box.ok(["-p", "go"])).stdout.trim()).toBe("carried on");
});
