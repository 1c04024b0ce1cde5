import { afterEach, expect, test, vi } from "vitest";
import { CustomEditor } from "../../src/ui/custom-editor.ts";
import { KeybindingsManager } from "../../src/ui/keybindings.ts";
import { getEditorTheme } from "../../src/ui/theme/widgets.ts";
import { sandbox } from "../support/sandbox.ts";
import { press, tui } from "./support.ts";

afterEach(() => vi.unstubAllEnvs());

const load = (text: string) => KeybindingsManager.create(sandbox().writeAgent({ "keybindings.json": text }));

test("the file replaces an action's keys, however it was saved", () => {
  const keys = load(
    '\ufeff{\r\n  // mine\r\n  "$schema": "x",\r\n  "app.tools.expand": ["ctrl+e", "f2"],\r\n  "app.exit": [],\r\n}\r\n',
  );
  expect(keys.getLoadError()).toBeUndefined();
  expect([keys.matches("\x05", "app.tools.expand"), keys.matches("\x0f", "app.tools.expand")]).toEqual([true, false]);
  expect(keys.getKeys("app.exit")).toEqual([]);
});

test("a faulty entry is named with its line, and the others hold", () => {
  const keys = load('{\n"app.exit": "control-d",\n"app.nope": "ctrl+a",\n"app.clear": 3,\n"app.suspend": "f5"\n}');
  expect(keys.getLoadError()).toMatch(/:2: "control-d" is not a key.*\n.*:3: "app.nope" is not an action.*\n.*:4: /);
  expect([keys.getKeys("app.exit"), keys.getKeys("app.suspend")]).toEqual([["ctrl+d"], ["f5"]]);
});

test("a file that stops parsing keeps the bindings in force", () => {
  const box = sandbox();
  const keys = KeybindingsManager.create(box.writeAgent({ "keybindings.json": { "app.exit": "f9" } }));
  box.writeAgent({ "keybindings.json": "{ oops" });
  keys.reload();
  expect(keys.getLoadError()).toContain("keybindings.json:1");
  expect(keys.getKeys("app.exit")).toEqual(["f9"]);
});

test("under WSL the defaults avoid Windows Terminal's own keys", () => {
  vi.stubEnv("WSL_DISTRO_NAME", "Debian");
  expect(new KeybindingsManager().getKeys("app.message.followUp")).toEqual(["ctrl+q"]);
});

test("the editor offers a key to extensions, then to the application, then to itself", () => {
  const editor = new CustomEditor(tui, getEditorTheme(), new KeybindingsManager());
  const seen: string[] = [];
  editor.onExtensionShortcut = (data) => data === "\x14" && seen.push("extension") > 0;
  editor.onAction("app.thinking.toggle", () => seen.push("thinking"));
  editor.onAction("app.tools.expand", () => seen.push("expand"));
  editor.onCtrlD = () => seen.push("exit");
  press(editor, "\x14", "\x0f", "a", "\x01", "\x04");
  expect([seen, editor.getText()]).toEqual([["extension", "expand"], ""]);
  press(editor, "\x04");
  expect(seen.at(-1)).toBe("exit");
});
