import { PierError } from "../../../base/errors.ts";
import type { AgentSession } from "../../../core/agent/session.ts";
import { UserMessageSelectorComponent } from "../../../ui/selectors/fork.ts";
import { TreeSelectorComponent } from "../../../ui/selectors/tree.ts";
import type { App } from "../app.ts";
import { leaveSession, stopWork } from "../input/queue.ts";
import { showDialog } from "../screen/dialogs.ts";
import { attempt, confirmDone } from "../screen/notices.ts";
import { pickKey } from "../screen/pick.ts";
import { returnToEditor } from "../screen/screen.ts";
import { copyText } from "./sharing.ts";

type Move = Parameters<AgentSession["navigateTree"]>[1];

function requireMessages({ sessionManager }: AgentSession): void {
  if (sessionManager.getEntries().some(({ type }) => type === "message")) return;
  throw new PierError("EMPTY_SESSION", "this conversation has no messages yet", { hint: "send a message first" });
}

/** Moves within the conversation, for `/tree` and for extensions. */
export async function moveTo(app: App, entryId: string, move: Move): Promise<{ cancelled: boolean }> {
  const { session } = app.runtime;
  const navigate = () => session.navigateTree(entryId, move);
  const outcome = await (move?.summarize
    ? app.activity.during("summary", "Summarising the branch", navigate)
    : navigate());
  if (outcome.cancelled) return outcome;
  app.transcript.show(session);
  returnToEditor(app.screen, [outcome.editorText]);
  return outcome;
}

async function askAboutSummary(app: App): Promise<Move | undefined> {
  if (app.runtime.session.settingsManager.getBranchSummarySkipPrompt()) return {};
  const choice = await pickKey(app.screen, "Carry a summary of the branch that you leave?", {
    none: "No summary",
    summary: "Summarise it",
    custom: "Summarise it, with my instructions",
  });
  if (choice !== "custom") return choice && { summarize: choice === "summary" };
  const customInstructions = await app.ui.editor("What should the summary keep?");
  return customInstructions === undefined ? undefined : { summarize: true, customInstructions };
}

function pickEntry({ screen, runtime }: App, initialId?: string): Promise<string | undefined> {
  const { sessionManager: manager, settingsManager } = runtime.session;
  const setLabel = (id: string, label: string | undefined): void => void manager.appendLabelChange(id, label);
  return showDialog<string>(screen, (done, cancel) => {
    const [tree, leaf, filter] = [manager.getTree(), manager.getLeafId(), settingsManager.getTreeFilterMode()];
    const selector = new TreeSelectorComponent(
      tree,
      leaf,
      screen.terminal.rows,
      done,
      cancel,
      setLabel,
      initialId,
      filter,
    );
    selector.onCopy = (text) => void attempt(screen, () => copyText(screen, text));
    return selector;
  });
}

export async function navigateTree(app: App): Promise<void> {
  const { session } = app.runtime;
  requireMessages(session);
  for (let entryId = await pickEntry(app); entryId; entryId = await pickEntry(app, entryId)) {
    const target = entryId;
    if (target === session.sessionManager.getLeafId()) return confirmDone(app.screen, "You are already there");
    const move = await askAboutSummary(app);
    if (!move) continue;
    await stopWork(app);
    const { cancelled } = await app.inbox.holdDuring(() => moveTo(app, target, move));
    return confirmDone(app.screen, cancelled ? "Stayed where you were" : "Moved. The other branch is kept in /tree.");
  }
}

export async function forkSession(app: App): Promise<void> {
  const { screen, runtime } = app;
  requireMessages(runtime.session);
  const messages = runtime.session.getUserMessagesForForking().map(({ entryId, text }) => ({ id: entryId, text }));
  const entryId = await showDialog<string>(
    screen,
    (done, cancel) => new UserMessageSelectorComponent(messages, done, cancel),
  );
  if (!entryId) return;
  const { cancelled, selectedText } = await leaveSession(app, () => runtime.fork(entryId));
  if (cancelled) return;
  returnToEditor(screen, [selectedText]);
  confirmDone(screen, "Forked into a new conversation");
}

export async function cloneSession(app: App): Promise<void> {
  const { screen, runtime, inbox } = app;
  requireMessages(runtime.session);
  await stopWork(app);
  const leafId = runtime.session.sessionManager.getLeafId();
  if (!leafId) return confirmDone(screen, "There is nothing before this point to copy");
  const { cancelled } = await inbox.holdDuring(() => runtime.fork(leafId, { position: "at" }));
  if (!cancelled) confirmDone(screen, "Cloned into a new conversation");
}

export async function compactSession(app: App, instructions: string): Promise<void> {
  const { session } = app.runtime;
  let isReported = false;
  const unsubscribe = session.subscribe(({ type }) => {
    isReported ||= type === "compaction_end";
  });
  try {
    await stopWork(app);
    await app.inbox.holdDuring(() => session.compact(instructions || undefined));
  } catch (error) {
    // A compaction that has begun reports its own end, good or bad.
    if (!isReported) throw error;
  } finally {
    unsubscribe();
  }
}
