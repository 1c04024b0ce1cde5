import { basename, dirname } from "node:path";
import type { Component } from "@earendil-works/pi-tui";
import { formatError } from "../../base/errors.ts";
import { shortenPath } from "../../base/paths.ts";
import { plainLine, plainText } from "../../base/plain-text.ts";
import type { AgentSession } from "../../core/agent/session.ts";
import type { ExtensionError } from "../../core/extensions/types.ts";
import { bindRuntime } from "../../sdk/bind-runtime.ts";
import type { App } from "./app.ts";
import { listCommands } from "./commands/table.ts";
import { createFooter } from "./footer/footer.ts";
import { stopWork } from "./input/queue.ts";
import { applyPreferences, colorEditor } from "./preferences.ts";
import { refreshScreen, reloadEverything } from "./reload.ts";
import { attempt, notify } from "./screen/notices.ts";
import { rememberPrompt, returnToEditor } from "./screen/screen.ts";
import { reportProblems } from "./start-screen.ts";
import { recentPrompts } from "./transcript/history.ts";
import { drawConversation } from "./transcript/live.ts";
import { showProgress, showQueue } from "./transcript/progress.ts";

function showTitle({ screen, runtime }: App): void {
  screen.terminal.setTitle(
    plainLine(["Pier", runtime.session.sessionName, basename(runtime.cwd)].filter(Boolean).join(" · ")),
  );
}

function describeFailure({ extensionPath, event, error, stack }: ExtensionError): string {
  const frames = stack?.split("\n").filter((line) => /^\s+at /.test(line));
  const place = frames?.find((line) => line.includes(dirname(extensionPath))) ?? frames?.[0];
  return plainText(`${shortenPath(extensionPath)} failed in ${event}: ${error}${place ? `\n  ${place.trim()}` : ""}`);
}

/** A timer that throws on every tick gets one notice, with a count. */
function createFaultLog({ screen }: App): (text: string) => void {
  let last: { text: string; count: number; notice: Component } | undefined;
  return (text) => {
    const count = last?.text === text ? last.count + 1 : 1;
    if (last && count > 1) screen.regions.chat.removeChild(last.notice);
    last = { text, count, notice: notify(screen, count > 1 ? `${text}\n  (${count} times)` : text, "error") };
  };
}

/** Shows a session, before its extensions start. */
function adopt(app: App, session: AgentSession): void {
  const { screen, runtime, activity, transcript, completion, footerData } = app;
  activity.clear();
  showQueue(screen, [], []);
  app.problems.dismiss();
  applyPreferences(app);
  transcript.show(session);
  if (screen.promptHistory.length === 0) for (const text of recentPrompts(session)) rememberPrompt(screen, text);
  footerData.follow(runtime.cwd);
  completion.use(runtime.cwd, () => listCommands(app));
  showTitle(app);
  const listeners = [drawConversation(app, session), showProgress(app, session)];
  session.subscribe((event) => {
    for (const listener of listeners) listener(event);
    if (event.type === "session_info_changed") showTitle(app);
    screen.tui.requestRender();
  });
}

/** Connects the screen to the session, and to each one that replaces it. */
export async function connectRuntime(app: App): Promise<void> {
  const { screen, runtime, exit, footerData } = app;
  const showFault = createFaultLog(app);
  colorEditor(app);
  app.builtIn.footer = createFooter(app);
  screen.regions.footer.children = [app.builtIn.footer];
  footerData.getAvailableProviderCount = () => runtime.session.modelRuntime.getConfiguredProviderIds().length;
  exit.onUncaught = (error) => {
    if (exit.isQuitting || runtime.session.extensionRunner.reportLateError(error)) return;
    // Many errors of the system carry no trace of who caused them. None is a reason to lose the conversation.
    showFault(formatError(error));
  };
  await bindRuntime(runtime, {
    mode: "tui",
    uiContext: app.ui,
    onSession: (session) => adopt(app, session),
    onStarted() {
      refreshScreen(app);
      reportProblems(app, runtime.diagnostics);
    },
    onError: (failure) => showFault(describeFailure(failure)),
    abortHandler: () => void attempt(screen, () => stopWork(app)),
    shutdownHandler: () => void runtime.session.waitForIdle().then(() => exit.quit(runtime.session.exitCode)),
    commandContextActions: {
      reload: () => reloadEverything(app),
      navigateTree: async (entryId, move) => (await import("./commands/branches.ts")).moveTo(app, entryId, move),
      async fork(entryId, options) {
        const outcome = await runtime.fork(entryId, options);
        returnToEditor(screen, [outcome.selectedText]);
        return outcome;
      },
    },
  });
}
