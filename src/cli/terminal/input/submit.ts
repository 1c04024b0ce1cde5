import { closestWord } from "../../../base/closest-word.ts";
import { PierError } from "../../../base/errors.ts";
import type { App } from "../app.ts";
import { isBuiltInCommand, listCommands, runCommand } from "../commands/table.ts";
import { attempt, showError } from "../screen/notices.ts";
import type { Submission } from "./inbox.ts";

const COMMAND = /^\/(\S+)\s*([\s\S]*)$/;

/** Resolves when the session has taken the prompt, or refused it. */
function sendPrompt({ screen, runtime }: App, { text, images, delivery }: Submission): Promise<void> {
  return new Promise((resolve) => {
    const options = { images, streamingBehavior: delivery, preflightResult: () => resolve() };
    void attempt(screen, () => runtime.session.prompt(text, options)).then(resolve);
  });
}

/** A lone `/word` is a slip and no message, unless an extension reads input and may give it a meaning. */
function isUnknownCommand({ runtime: { session } }: App, name: string): boolean {
  if (!/^[\w:-]+$/.test(name) || session.hasExtensionHandlers("input")) return false;
  return !session.getCommands().some((command) => command.name === name);
}

function unknownCommand(app: App, name: string): PierError {
  const nearest = closestWord(
    name,
    listCommands(app).map((command) => command.name),
  );
  const hint = nearest ? `did you mean /${nearest}?` : "type / to see the commands, or /hotkeys for the keys";
  return new PierError("UNKNOWN_COMMAND", `there is no /${name}`, { hint });
}

/** Acts on entered text: a command of Pier's, a `!` line for the shell, or anything else for the session. */
export async function deliver(app: App, submission: Submission): Promise<void> {
  const { screen, runtime } = app;
  const [, name = "", argument] = COMMAND.exec(submission.text) ?? [];
  screen.history?.scrollToEnd();
  if (isBuiltInCommand(name)) return attempt(screen, () => runCommand(app, name, argument));
  // A shell line or an extension's command may run for as long as it likes, and the editor goes on working meanwhile.
  if (/^!+\s*[^!\s]/.test(submission.text)) {
    const { runShellLine } = await import("./shell-line.ts");
    return void attempt(screen, () => runShellLine(app, submission.text));
  }
  if (!argument && isUnknownCommand(app, name)) return showError(screen, unknownCommand(app, name));
  const taken = sendPrompt(app, submission);
  if (!runtime.session.extensionRunner.getRegisteredCommands().some((command) => command.invocationName === name))
    await taken;
}
