import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { choose, enter, extension, openPi, prepare, READY, startPi } from "./support.ts";

const version = (word: string) =>
  extension(
    `writeFileSync("ran-${word}", "");\npi.on("session_start", (_, ctx) => ctx.ui.setStatus("version", "status ${word}"));`,
    'import { writeFileSync } from "node:fs";',
  );
const GATE = ".pi/extensions/gate.ts";

test("the prompt lists what would run, and a bare Enter trusts nothing", async () => {
  const { box } = await prepare({
    project: { [GATE]: version("one"), ".pi/settings.json": { shellPath: "/bin/dash" } },
  });
  const pi = openPi(box);
  const prompt = await pi.waitFor("→ Not now");
  expect(prompt).toContain(`extension ${GATE}`);
  expect(prompt).toContain('setting shellPath = "/bin/dash"');
  pi.type("yes, typing on\r");
  const screen = await pi.waitFor(/is\s+not\s+trusted/);
  expect(screen).toMatch(/─\n yes, typing on\n─/);
  expect(existsSync(`${box.project}/ran-one`)).toBe(false);

  pi.press("ctrl+c");
  pi.submit("/trust");
  await choose(pi, "Trust this project");
  await pi.waitFor("status one");
});

test("trust is remembered, and a change asks again with its diff", async () => {
  const { box } = await prepare({ project: { [GATE]: version("one") } });
  const first = openPi(box);
  await choose(first, "Trust this project");
  await first.waitFor("status one");
  await first.close();
  const second = openPi(box);
  await second.waitFor("status one");
  await second.close();

  box.writeProject({ [GATE]: `${version("two")}${"// padding\n".repeat(60)}// the very end\n` });
  const third = openPi(box);
  const prompt = await third.waitFor("→ Not now");
  expect(prompt).toMatch(/has changed since you trusted it[\s\S]*modified \.pi\/extensions\/gate\.ts/);
  expect(prompt).toMatch(/-writeFileSync\("ran-one"[\s\S]*\+writeFileSync\("ran-two"/);
  expect(prompt).toMatch(/lines 1-\d+ of \d+/);
  third.press("pageDown", "pageDown", "pageDown");
  await third.waitFor("+// the very end");
  expect(existsSync(`${box.project}/ran-two`)).toBe(false);
  await choose(third, "Trust this change");
  await third.waitFor("status two");
});

test("a save of project code asks once, with the choice to trust further edits", async () => {
  const { box } = await prepare({ project: { [GATE]: version("one") } });
  await box.ok(["trust", "--yes"]);
  const pi = openPi(box);
  await pi.waitFor("status one");
  box.writeProject({ [GATE]: version("two") });
  await pi.waitFor("→ Not now");
  pi.press("escape");
  expect(await pi.waitFor(/not\s+loaded/)).toContain("status one");
  box.writeProject({ [GATE]: version("three") });
  await choose(pi, "further edits until I quit");
  await pi.waitFor("status three");
  box.writeProject({ [GATE]: version("four") });
  await pi.waitFor("status four");
  expect(existsSync(`${box.project}/ran-two`)).toBe(false);
});

test("/trust can withdraw trust, which unloads the project and is remembered", async () => {
  const { box } = await prepare({ project: { [GATE]: version("one") } });
  await box.ok(["trust", "--yes"]);
  const pi = openPi(box);
  await pi.waitFor("status one");
  pi.submit("/trust");
  await choose(pi, "Stop trusting it");
  await pi.waitForGone("status one");
  await pi.close();
  expect(await openPi(box).waitFor(READY)).not.toContain("status one");
});

test("/trust says when there is nothing to trust", async () => {
  const { pi } = await startPi();
  expect(await enter(pi, "/trust", "nothing that needs trust")).not.toContain("Not now");
});
