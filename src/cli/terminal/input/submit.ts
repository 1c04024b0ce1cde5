import type { App } from "../app.ts";
import { isBuiltInCommand, runCommand } from "../commands/table.ts";
import { attempt } from "../screen/notices.ts";
import type { Submission } from "./inbox.ts";

const COMMAND = /^\/(\S+)\s*([\s\S]*)$/;

/** Resolves when the session has taken the prompt, or refused it. */
function sendPrompt({ screen, runtime }: App, { text, images, delivery }: Submission): Promise<void> {
  return new Promise((resolve) => {
    const options = { images, streamingBehavior: delivery, preflightResult: () => resolve() };
    void attempt(screen, () => runtime.session.prompt(text, options)).then(resolve);
  });
}

/** Acts on entered text: a command of Pier's, a `!` line for the shell, or anything else for the session. */
export async function deliver(app: App, submission: Submission): Promise<void> {
  const { screen, runtime } = app;
  const [, name = "", argument] = COMMAND.exec(submission.text) ?? [];
  if (isBuiltInCommand(name)) return attempt(screen, () => runCommand(app, name, argument));
  // A shell line or an extension's command may run for as long as it likes, and the editor goes on working meanwhile.
  if (/^!+\s*[^!\s]/.test(submission.text)) {
    const { runShellLine } = await import("./shell-line.ts");
    return void attempt(screen, () => runShellLine(app, submission.text));
  }
  const taken = sendPrompt(app, submission);
  if (!runtime.session.extensionRunner.getRegisteredCommands().some((command) => command.invocationName === name))
    await taken;
}
