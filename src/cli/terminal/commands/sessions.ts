import { shortenPath } from "../../../base/paths.ts";
import { plainLine } from "../../../base/plain-text.ts";
import { plural } from "../../../base/quantities.ts";
import type { App } from "../app.ts";
import { leaveSession } from "../input/queue.ts";
import { confirmDone } from "../screen/notices.ts";
import { showTable } from "../screen/table.ts";
import { askAboutMissingFolder, pickSession } from "./pick-session.ts";

export async function newSession(app: App): Promise<void> {
  const { cancelled } = await leaveSession(app, () => app.runtime.newSession());
  if (!cancelled) confirmDone(app.screen, "Started a new conversation");
}

export async function resumeSession(app: App): Promise<void> {
  const { screen, runtime } = app;
  const { session, cwd } = runtime;
  const current = { path: session.sessionFile, rename: (name: string) => session.setSessionName(name) };
  const path = await pickSession(screen, { cwd, dir: session.sessionManager.getCustomSessionDir(), current });
  if (!path || path === current.path) return;
  const onMissingCwd = (missing: string) => askAboutMissingFolder(screen, missing);
  const { cancelled } = await leaveSession(app, () => runtime.switchSession(path, { onMissingCwd }));
  if (!cancelled) confirmDone(screen, "Resumed");
}

export function nameSession({ screen, runtime: { session } }: App, name: string): void {
  if (name) session.setSessionName(plainLine(name));
  confirmDone(
    screen,
    session.sessionName
      ? `Name: ${session.sessionName}`
      : "This conversation has no name. Give it one with /name <name>.",
  );
}

export function describeSession({ screen, runtime: { session } }: App): void {
  const { sessionId, sessionFile, userMessages, assistantMessages, toolCalls, tokens, cost, contextUsage } =
    session.getSessionStats();
  const count = (value: number): string => value.toLocaleString("en-US");
  const messages = [
    plural(userMessages, "prompt"),
    plural(assistantMessages, "reply", "replies"),
    plural(toolCalls, "tool call"),
  ];
  const context =
    contextUsage &&
    `${contextUsage.tokens === null ? "?" : count(contextUsage.tokens)} of ${count(contextUsage.contextWindow)} tokens`;
  showTable(screen, "Session", [
    ["Name", session.sessionName],
    ["Id", sessionId],
    ["File", sessionFile ? shortenPath(sessionFile) : "not saved"],
    ["Messages", messages.join(", ")],
    ["Tokens", `${count(tokens.input)} in, ${count(tokens.output)} out`],
    ["Cache", `${count(tokens.cacheRead)} read, ${count(tokens.cacheWrite)} written`],
    ["Context", context],
    ["Cost", `$${cost.toFixed(4)}`],
  ]);
}
