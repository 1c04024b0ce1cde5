import { PierError } from "../../../base/errors.ts";
import { keyText } from "../../../ui/key-hints.ts";
import type { App } from "../app.ts";
import { returnToEditor } from "../screen/screen.ts";
import { completeShellBlock, shellBlock } from "../transcript/blocks.ts";

/** `!command` runs in the shell, and the model sees the result. With `!!` it does not. */
export async function runShellLine({ screen, runtime, transcript }: App, line: string): Promise<void> {
  const { session } = runtime;
  if (session.isBashRunning) {
    returnToEditor(screen, [line]);
    throw new PierError("SHELL_BUSY", "another command is still running", {
      hint: `wait for it, or stop it with ${keyText("app.interrupt")}`,
    });
  }
  const excludeFromContext = line.startsWith("!!");
  const command = line.slice(excludeFromContext ? 2 : 1).trim();
  const block = shellBlock({ session, tui: screen.tui }, command, excludeFromContext);
  transcript.add(block);
  try {
    const result = await session.runUserBash(command, (chunk) => block.appendOutput(chunk), { excludeFromContext });
    completeShellBlock(block, result);
  } catch (error) {
    block.setComplete(undefined, true);
    throw error;
  }
}
