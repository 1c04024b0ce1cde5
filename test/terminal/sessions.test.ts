import { expect, test } from "vitest";
import { longSession } from "../support/long-session.ts";
import { PI } from "../support/sandbox.ts";
import {
  choose,
  colorOf,
  command,
  enter,
  heldReply,
  openPi,
  openProgram,
  prepare,
  startPi,
  themeFile,
} from "./support.ts";

const echo = ({ lastText }: { lastText: string }) => `Re: ${lastText.slice(0, 40)}`;
const textsOf = (request?: { messages: { text: string }[] }) => request?.messages.map(({ text }) => text);

test("/name, /session, /new and /resume", async () => {
  const { pi, model } = await startPi({ replies: echo });
  await enter(pi, "apples", "Re: apples");
  await enter(pi, "/name Fruit", /project +Fruit/);
  await enter(pi, "/session", /Name +Fruit[\s\S]*Messages +1 prompt, 1 reply, 0 tool calls/);
  pi.submit("/new");
  expect(await enter(pi, "bricks", "Re: bricks")).not.toContain("apples");
  pi.submit("/resume");
  await choose(pi, "Fruit");
  expect(await pi.waitFor("Resumed")).toContain("Re: apples");
  await enter(pi, "pears", "Re: pears");
  expect(model.requests.slice(1).map(textsOf)).toEqual([["bricks"], ["apples", "Re: apples", "pears"]]);
});

test("-r opens the picker in a package's theme, and Escape leaves", async () => {
  const { box } = await prepare({
    replies: echo,
    settings: { theme: "ruby", packages: ["./gems"] },
    agent: { "gems/themes/ruby.json": themeFile("ruby", "#ff0000") },
  });
  await box.ok(["-p", "an earlier question"]);
  const cancelled = openPi(box, ["-r"]);
  await cancelled.waitFor("an earlier question");
  expect(colorOf(cancelled, "→")).toBe(0xff0000);
  cancelled.press("escape");
  expect((await cancelled.exited).exitCode).toBe(0);
  const pi = openPi(box, ["-r"]);
  await choose(pi, "an earlier question");
  await pi.waitFor("Re: an earlier question");
});

test("/tree and /fork go back to a message, and keep the other branch", async () => {
  const { pi, model } = await startPi({ replies: echo });
  await enter(pi, "one", "Re: one");
  await enter(pi, "two", "Re: two");
  pi.press("escape", "escape");
  await pi.waitFor(/→ .*Re: two/);
  pi.press("up", "enter");
  await choose(pi, "No summary");
  expect(await pi.waitFor(/Moved[\s\S]*─\n two\n─/)).not.toContain("Re: two");
  await enter(pi, " again", "Re: two again");
  expect(textsOf(model.requests[2])).toEqual(["one", "Re: one", "two again"]);
  await enter(pi, "/tree", /Re: two(?! again)/);
  pi.press("escape");
  await pi.waitForGone("→");

  pi.submit("/fork");
  await choose(pi, "one");
  expect(await pi.waitFor(/Forked[\s\S]*─\n one\n─/)).not.toContain("Re: one");
});

test("/compact summarises with instructions, and what is entered meanwhile waits for it", async () => {
  const { reply, release } = heldReply("The short version");
  const { pi, model } = await startPi({
    settings: { compaction: { keepRecentTokens: 1 } },
    replies: (request) => (request.tools.length === 0 ? reply : echo(request)),
  });
  await enter(pi, "/compact", "Nothing to compact");
  await enter(pi, "one", "Re: one");
  await enter(pi, "two", "Re: two");
  pi.submit("/compact keep the numbers");
  await pi.waitFor("Compacting…");
  pi.submit("three");
  await pi.waitFor("Waiting: three");
  release();
  await pi.waitFor(/Re: two[\s\S]*Compacted[\s\S]*Re: three/);
  expect(JSON.stringify(model.requests[2]?.body)).toContain("keep the numbers");
  expect(JSON.stringify(model.requests.at(-1)?.body)).toContain("The short version");
});

test("a long conversation opens at its end, and earlier messages appear as it is scrolled", async () => {
  const { box } = await prepare({ replies: echo });
  box.writeProject({ "long.jsonl": longSession(box.project, 600) });
  // The shell keeps the terminal open, since a closing one may drop the end of a long output.
  const pi = openProgram(box, "sh", ["-c", '"$@"; read _', "sh", process.execPath, PI, "--session", "long.jsonl"]);
  await pi.waitFor(/Answer 149\b[\s\S]*↑300k/);
  const visible = (screen: string) =>
    [...screen.matchAll(/(?:Question|Answer) (\d+)/g)].map((match) => Number(match[1]));
  // Paging across the first few seams skips nothing.
  for (let top = 149; top > 115; ) {
    const before = visible(pi.screen()).join();
    pi.press("pageUp");
    const numbers = visible(await pi.waitFor((screen) => visible(screen).join() !== before));
    expect(Math.max(...numbers)).toBeGreaterThanOrEqual(top - 1);
    top = Math.min(...numbers);
  }
  pi.press("ctrl+home");
  await pi.waitFor(/Pier[\s\S]*Question 0[\s\S]*contents of file 0/);

  // Sending returns to the end and sets the start aside. It is all still there, in order, and is left on the terminal.
  await enter(pi, "more", "Re: more");
  pi.press("ctrl+home");
  await pi.waitFor(/Pier[\s\S]*Question 0/);
  await enter(pi, "last", "Re: last");
  const before = pi.output().length;
  pi.press("ctrl+d");
  await pi.waitFor("To continue");
  const questions = pi
    .output()
    .slice(before)
    .match(/Question \d+/g);
  expect(questions).toEqual(Array.from({ length: 150 }, (_, number) => `Question ${number}`));
});

test("a search covers the messages that have not been drawn yet", async () => {
  const { box } = await prepare({ agent: { "keybindings.json": { "tui.altScreen.search": "ctrl+r" } } });
  box.writeProject({ "long.jsonl": longSession(box.project, 400) });
  const pi = openPi(box, ["--session", "long.jsonl"]);
  await pi.waitFor("Answer 99");
  pi.press("ctrl+r");
  pi.type("Question 3:");
  await pi.waitFor("Question 3: what");
});

test("/tree can carry a summary of the branch that is left", async () => {
  const { pi, model } = await startPi({
    replies: (request) => (request.tools.length === 0 ? "Tried two" : echo(request)),
  });
  await enter(pi, "one", "Re: one");
  await enter(pi, "two", "Re: two");
  await enter(pi, "/tree", /→ .*Re: two/);
  pi.press("up", "enter");
  await choose(pi, "Summarise it");
  await pi.waitFor(/of the branch that you left[\s\S]*Moved/);
  await enter(pi, "!", "Re: two!");
  expect(JSON.stringify(model.requests.at(-1)?.body)).toContain("Tried two");
});

test("a session whose folder is gone asks what to do", async () => {
  const { box } = await prepare();
  box.writeProject({ "moved.jsonl": longSession(`${box.root}/gone`, 4) });
  const pi = openPi(box, ["--session", "moved.jsonl"]);
  await choose(pi, "Continue it here");
  expect(await pi.waitFor("Answer 0")).toContain(box.project);
});

test("a new session takes down what extensions showed, and still names one that is broken", async () => {
  const { pi } = await startPi({
    agent: {
      "extensions/mark.ts": command(
        "mark",
        'ctx.ui.setWidget("w", ["old widget"]); ctx.ui.setStatus("s", "old status");',
      ),
      "extensions/gate.ts": 'throw new Error("unhinged");',
    },
  });
  await enter(pi, "/mark", "old status");
  const screen = await enter(pi, "/new", "Started a new conversation");
  expect(screen).not.toMatch(/old widget|old status/);
  expect(screen).toContain("unhinged");
});
