import { statIfPresent } from "../../base/files.ts";
import { plainLine } from "../../base/plain-text.ts";
import { theme } from "../../ui/theme/active.ts";
import { launch } from "../agent/launch.ts";
import type { AgentOptions } from "../agent/options.ts";
import { readInitialPrompts } from "../agent/prompts.ts";
import type { App, View } from "./app.ts";
import { connectRuntime } from "./connect.ts";
import { createUiContext } from "./extension-ui/context.ts";
import { FooterData } from "./footer/footer-data.ts";
import { Completion } from "./input/completion.ts";
import type { Inbox } from "./input/inbox.ts";
import { bindKeys } from "./input/keys.ts";
import { deliver } from "./input/submit.ts";
import { watchForSaves } from "./reload.ts";
import { Activity } from "./screen/activity.ts";
import type { Exit } from "./screen/exit.ts";
import { showLogs } from "./screen/notices.ts";
import { Problems } from "./screen/problems.ts";
import type { Screen } from "./screen/screen.ts";
import { Transcript } from "./transcript/transcript.ts";

const MAX_EARLY_ERRORS = 100;

export interface Opening {
  screen: Screen;
  exit: Exit;
  inbox: Inbox;
  options: AgentOptions;
}

function createView(screen: Screen): View {
  const footerData = new FooterData();
  footerData.onBranchChange(() => screen.tui.requestRender());
  return {
    screen,
    footerData,
    activity: new Activity(screen),
    transcript: new Transcript(screen),
    completion: new Completion(screen),
    builtIn: { header: screen.regions.header.children[0] },
  };
}

function sayHowToResume({ runtime: { session } }: App): void {
  if (!session.sessionFile || !statIfPresent(session.sessionFile)) return;
  const target = session.sessionManager.getCustomSessionDir()
    ? `'${plainLine(session.sessionFile).replaceAll("'", "'\\''")}'`
    : plainLine(session.sessionId);
  process.stdout.write(`\n${theme.fg("dim", " To continue:")} pi --session ${target}\n`);
}

/** Loads the agent behind the screen that is already drawn, and connects the two. */
export async function startApp({ screen, exit, inbox, options }: Opening): Promise<void> {
  const view = createView(screen);
  const ui = createUiContext(view);
  showLogs(screen);
  // An extension can fail in the background while others still load. Only the session can tell whose error it was.
  const earlyErrors: unknown[] = [];
  exit.onUncaught = (error) => void (earlyErrors.length < MAX_EARLY_ERRORS && earlyErrors.push(error));
  const { runtime, words } = await launch(options, {
    askTrust: async (review) => (await (await import("./trust-prompt.ts")).askAboutTrust(screen, review)) ?? "skip",
    trustContext: (cwd) => ({ cwd, mode: "tui", hasUI: true, ui }),
    onProgress: (message) => view.activity.set("loading", message),
    onMissingCwd: async (missing) =>
      (await import("./commands/pick-session.ts")).askAboutMissingFolder(screen, missing),
  });
  const app: App = { ...view, runtime, options, exit, inbox, ui, problems: new Problems(screen) };
  let stopWatching = (): void => {};
  exit.onQuit = async () => {
    stopWatching();
    await runtime.session.abort();
    await runtime.dispose();
    sayHowToResume(app);
  };
  const prompts = await readInitialPrompts(words, "", runtime.session.settingsManager.getImageAutoResize());
  inbox.addFirst(prompts.map((prompt) => ({ ...prompt, delivery: "followUp" })));
  inbox.deliver = (submission) => deliver(app, submission);
  bindKeys(app);
  await connectRuntime(app);
  for (const error of earlyErrors) exit.onUncaught(error);
  stopWatching = watchForSaves(app);
}
