import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { getNativeClipboard } from "@earendil-works/pi-tui";
import { confirmDone } from "../screen/notices.ts";
import { pasteIntoEditor, type Screen } from "../screen/screen.ts";

/** A picture is saved to a private file and its path is pasted, for the agent to read. Text is pasted as it is. */
export async function pasteFromClipboard(screen: Screen): Promise<void> {
  const clipboard = getNativeClipboard();
  const image = await clipboard?.getImage();
  if (image) {
    const path = join(mkdtempSync(join(tmpdir(), "pier-paste-")), "clipboard.png");
    writeFileSync(path, image);
    return pasteIntoEditor(screen, `${path} `);
  }
  const text = await clipboard?.getText();
  if (text) pasteIntoEditor(screen, text);
  else
    confirmDone(
      screen,
      clipboard ? "The clipboard is empty" : "The clipboard cannot be read here: use the terminal's own paste",
    );
}
