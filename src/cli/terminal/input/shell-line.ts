import { PierError } from "../../../base/errors.ts";
import { keyText } from "../../../ui/key-hints.ts";
import type { App } from "../app.ts";
import { completeShellBlock, shellBlock } from "../transcript/blocks.ts";
import { returnToEditor } from "./queue.ts";

/** `!command` runs in the shell, and the model sees the result. With `!!` it does not. */
export async function runShellLine({ screen, runtime, transcript }: App, line: string): Promise<void> {
  const { session, cwd } = runtime;
  if (session.isBashRunning) {
    returnToEditor(screen, [line]);
    throw new PierError("SHELL_BUSY", "another command is still running", {
      hint: `wait for it, or stop it with ${keyText("app.interrupt")}`,
    });
  }
  const excludeFromContext = line.startsWith("!!");
  const command = line.slice(excludeFromContext ? 2 : 1).trim();
  const takeover = await session.extensionRunner.emitUserBash({ type: "user_bash", command, excludeFromContext, cwd });
  const block = shellBlock({ session, tui: screen.tui }, command, excludeFromContext);
  transcript.add(block);
  try {
    if (takeover?.result) session.recordBashResult(command, takeover.result, { excludeFromContext });
    const options = { excludeFromContext, operations: takeover?.operations };
    completeShellBlock(
      block,
      takeover?.result ?? (await session.executeBash(command, (chunk) => block.appendOutput(chunk), options)),
    );
  } catch (error) {
    block.setComplete(undefined, true);
    throw error;
  }
}
