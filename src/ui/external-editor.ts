import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TUI } from "@earendil-works/pi-tui";
import { defaultEditorCommand } from "../base/editor-command.ts";
import { readText } from "../base/files.ts";

/** Hands the terminal to the user's editor. Gives the saved text, or undefined if the editor failed. */
export async function editExternally(tui: TUI, text: string, command?: string): Promise<string | undefined> {
  const { spawn } = process.getBuiltinModule("node:child_process");
  const windows = process.platform === "win32";
  const editor = command || defaultEditorCommand();
  const folder = mkdtempSync(join(tmpdir(), "pier-edit-"));
  const file = join(folder, "message.md");
  writeFileSync(file, text);
  tui.stop();
  try {
    // The setting is a command line, as in git. The file's name reaches the shell as a variable, so it stays a name.
    const child = spawn(`${editor} "${windows ? "%PIER_EDIT_FILE%" : "$PIER_EDIT_FILE"}"`, {
      shell: true,
      stdio: "inherit",
      env: { ...process.env, PIER_EDIT_FILE: file },
    });
    const code = await new Promise((resolve) => child.on("error", resolve).on("exit", resolve));
    return code === 0 ? readText(file).replace(/\r?\n$/, "") : undefined;
  } finally {
    rmSync(folder, { recursive: true, force: true });
    tui.start();
    tui.requestRender(true);
  }
}
