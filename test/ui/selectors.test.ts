import { existsSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { SessionManager } from "../../src/core/session/manager.ts";
import { ExtensionInputComponent } from "../../src/ui/dialogs/input.ts";
import { LoginDialogComponent } from "../../src/ui/dialogs/login.ts";
import { ExtensionSelectorComponent } from "../../src/ui/dialogs/select.ts";
import { ModelSelectorComponent } from "../../src/ui/selectors/model.ts";
import { ScopedModelsSelectorComponent } from "../../src/ui/selectors/scoped-models.ts";
import { SessionSelectorComponent } from "../../src/ui/selectors/session.ts";
import { TreeSelectorComponent } from "../../src/ui/selectors/tree.ts";
import { sandbox } from "../support/sandbox.ts";
import { press, prompt, reply, shown, tui } from "./support.ts";

const [ENTER, ESCAPE, UP, DOWN, TAB] = ["\r", "\x1b", "\x1b[A", "\x1b[B", "\t"];
const ctrl = (letter: string) => String.fromCharCode(letter.charCodeAt(0) & 0x1f);
const ignore = () => {};

describe("dialogs", () => {
  test("a selection wraps around, and a long option can be read in full", () => {
    const chosen = vi.fn();
    const long = `${"word ".repeat(30)}tail`;
    const dialog = new ExtensionSelectorComponent("Pick", ["a", "b", long], chosen, ignore);
    press(dialog, UP);
    expect(shown(dialog)).toContain("tail");
    press(dialog, "k", ENTER);
    expect(chosen).toHaveBeenCalledExactlyOnceWith("b");
  });

  test("a time limit counts down and cancels, unless the dialog has closed", () => {
    vi.useFakeTimers();
    const [expired, closed] = [vi.fn(), vi.fn()];
    const dialog = new ExtensionSelectorComponent("Pick", ["a"], ignore, expired, { timeout: 3000 });
    new ExtensionInputComponent("Name", "", ignore, closed, { timeout: 3000 }).dispose();
    vi.advanceTimersByTime(1000);
    expect(shown(dialog)).toContain("Pick (2s)");
    vi.advanceTimersByTime(2000);
    vi.useRealTimers();
    expect([expired.mock.calls.length, closed.mock.calls.length]).toEqual([1, 0]);
  });

  test("typing continues after an input's initial text", () => {
    const submitted = vi.fn();
    press(new ExtensionInputComponent("Name", "", submitted, ignore, { initialValue: "ab" }), "c", ENTER);
    expect(submitted).toHaveBeenCalledWith("abc");
  });

  test("a secret is never drawn, and Escape ends a sign-in", async () => {
    const completed = vi.fn();
    const dialog = new LoginDialogComponent(tui, "acme", completed);
    const key = dialog.showPrompt("API key", "", { secret: true });
    press(dialog, "sk-hidden");
    expect(shown(dialog)).toContain("› •••••••••");
    press(dialog, ENTER);
    expect(await key).toBe("sk-hidden");
    const code = dialog.showManualInput("Code");
    press(dialog, ESCAPE);
    await expect(code).rejects.toThrow("cancelled");
    expect(completed).toHaveBeenCalledWith(false, "Login cancelled");
  });
});

describe("models", () => {
  const model = (provider: string, id: string): any => ({
    provider,
    id,
    name: id,
    contextWindow: 128_000,
    cost: { input: 1, output: 2 },
    input: ["text"],
  });
  const models = [model("a", "small"), model("a", "large"), model("b", "quick")];

  test("the picker opens on the scope, widens with Tab, searches, and saves a default", () => {
    const runtime: any = { getAvailableSnapshot: () => models, getError: ignore, refresh: async () => {} };
    const saved = vi.fn();
    const scope = models.slice(0, 2).map((scoped) => ({ model: scoped }));
    const picker = new ModelSelectorComponent(tui, models[1], runtime, scope, ignore, ignore, "", saved);
    expect(shown(picker)).toMatch(/→ large a +current/);
    expect(shown(picker)).not.toContain("quick");
    press(picker, TAB, "qck", ctrl("s"));
    expect(saved).toHaveBeenCalledWith(models[2]);
  });

  test("the scope can be chosen, ordered and saved", () => {
    const callbacks = { onChange: vi.fn(), onPersist: vi.fn(), onCancel: ignore };
    const picker = new ScopedModelsSelectorComponent({ allModels: models, enabledModelIds: ["a/small"] }, callbacks);
    press(picker, UP, ENTER, "\x1b[1;3A", ctrl("s"));
    expect(callbacks.onPersist).toHaveBeenCalledWith(["b/quick", "a/small"]);
    press(picker, ctrl("x"));
    expect(callbacks.onChange).toHaveBeenLastCalledWith(null);
  });
});

describe("sessions", () => {
  async function openPicker() {
    const { project, root } = sandbox();
    const paths = ["apples", "pears"].map((fruit) => {
      const session = SessionManager.create(project, root);
      session.appendMessage(prompt(`about ${fruit}`));
      session.appendMessage(reply(`${fruit} are ripe`));
      return session.getSessionFile() as string;
    });
    const load = (progress, signal) => SessionManager.list(project, root, progress, signal);
    const renameSession = async (path, name) => void SessionManager.open(path).appendSessionInfo(name);
    const chosen = vi.fn();
    const picker = new SessionSelectorComponent(
      load,
      load,
      chosen,
      ignore,
      ignore,
      ignore,
      { renameSession },
      paths[1],
    );
    await vi.waitFor(() => expect(shown(picker)).toContain("(this folder)"), 30_000);
    return { picker, paths, chosen };
  }

  test("a search reads the replies too", async () => {
    const { picker, paths, chosen } = await openPicker();
    press(picker, "RIPE apples", ENTER);
    expect(chosen).toHaveBeenCalledWith(paths[0]);
  });

  test("a session is renamed in its file", async () => {
    const { picker, paths } = await openPicker();
    press(picker, "apples", ctrl("r"), "Harvest", ENTER);
    await vi.waitFor(() => expect(shown(picker)).toContain("→ Harvest"), 30_000);
    expect(SessionManager.open(paths[0]).getSessionName()).toBe("Harvest");
  });

  test("deleting needs a yes, and spares the open session", async () => {
    const { picker, paths } = await openPicker();
    press(picker, "pears", ctrl("d"));
    expect(shown(picker)).toContain("cannot be deleted");
    press(picker, ctrl("u"), "apples", ctrl("d"), ENTER);
    expect(paths.map(existsSync)).toEqual([true, true]);
    press(picker, ctrl("d"), "y", ENTER);
    expect(paths.map(existsSync)).toEqual([false, true]);
  });
});

describe("the tree", () => {
  function branched() {
    const session = SessionManager.inMemory("/");
    session.appendMessage(prompt("start"));
    const fork = session.appendMessage(reply("which way?"));
    session.appendModelChange("p", "m");
    const left = session.appendMessage(prompt("left"));
    session.appendMessage(reply("went left"));
    session.branch(fork);
    session.appendMessage(prompt("right"));
    session.appendMessage(reply("went right"));
    return { session, left };
  }
  const open = (session, onSelect = ignore, onLabel?) =>
    new TreeSelectorComponent(session.getTree(), session.getLeafId(), 40, onSelect, ignore, onLabel);

  test("indents only where it branches, and marks the branch in use", () => {
    expect(shown(open(branched().session))).toContain(
      [
        "   • you: start",
        "   • agent: which way?",
        "   ├─   you: left",
        "   │    agent: went left",
        "   └─ • you: right",
        " →    • agent: went right",
      ].join("\n"),
    );
  });

  test("filters, labels, folds and picks", () => {
    const { session, left } = branched();
    const [picked, labelled] = [vi.fn(), vi.fn()];
    const tree = open(session, picked, labelled);
    press(tree, ctrl("u"));
    expect(shown(tree)).toMatch(/→ └─ • you: right/);
    press(tree, UP, "L", "keep", ENTER, ctrl("d"), "\x1b[1;5D");
    expect(labelled).toHaveBeenCalledWith(left, "keep");
    expect(shown(tree)).toContain("├─ + [keep] you: left\n   └─");
    press(tree, DOWN, UP, ENTER);
    expect(picked).toHaveBeenCalledWith(left);
  });

  test("shows a tool's result by its call", () => {
    const session = SessionManager.inMemory("/");
    session.appendMessage(reply([{ type: "toolCall", id: "1", name: "read", arguments: { path: "a.ts" } }]));
    session.appendMessage({
      role: "toolResult",
      toolCallId: "1",
      toolName: "read",
      content: [],
      isError: false,
      timestamp: 0,
    });
    expect(shown(open(session))).toContain("→ • read: a.ts");
  });

  test("opens on a conversation of 30,000 messages", () => {
    const session = SessionManager.inMemory("/");
    for (let index = 1; index <= 30_000; index++) session.appendMessage(prompt(`message ${index}`));
    expect(shown(open(session))).toContain("→ • you: message 30000");
  });
});
