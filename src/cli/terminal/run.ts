import type { AgentOptions } from "../agent/options.ts";
import { acceptEarlyInput } from "./input/early-input.ts";
import { manageExit } from "./screen/exit.ts";
import { createHeader } from "./screen/header.ts";
import { createScreen } from "./screen/screen.ts";

/** Runs the terminal UI, which ends the process when the user leaves. The editor is drawn first, and the rest loads behind it. */
export async function runTerminal(options: AgentOptions): Promise<void> {
  const screen = createScreen(options);
  const exit = manageExit(screen);
  const inbox = acceptEarlyInput(screen, exit);
  if (screen.settings.quietStartup !== true || options.verbose) screen.regions.header.addChild(createHeader());
  try {
    screen.start();
    // Loading blocks the thread, so it goes in steps, with the keyboard read between them.
    await inbox.holdDuring(async () => {
      await takeInput();
      const session = options.resume
        ? await (await import("./resume-flag.ts")).pickAtStart(screen, options)
        : options.session;
      if (options.resume && !session) return exit.quit();
      await import("../agent/launch.ts");
      await takeInput();
      await import("./transcript/blocks.ts");
      await takeInput();
      const { startApp } = await import("./start.ts");
      await takeInput();
      await startApp({ screen, exit, options: { ...options, session }, inbox });
    });
  } catch (error) {
    await exit.fail(error);
  }
}

/** The event loop reads the keyboard once between two immediates. */
async function takeInput(): Promise<void> {
  await new Promise(setImmediate);
  await new Promise(setImmediate);
}
