import { PierError } from "../../base/errors.ts";
import { plainText } from "../../base/plain-text.ts";
import type { ExtensionUIContext } from "../../core/extensions/types.ts";

export interface RecordedNotification {
  type: "info" | "warning" | "error";
  message: string;
}

export interface RecordedDialog {
  kind: "select" | "confirm" | "input" | "editor" | "custom";
  title: string;
  /** A confirmation's message, an input's placeholder or an editor's first text. */
  text?: string;
  choices?: string[];
}

/** What a user would have seen, without its colours. */
export interface UiRecord {
  notifications: RecordedNotification[];
  dialogs: RecordedDialog[];
  statuses: Map<string, string>;
  /** Widgets that are lines of text. */
  widgets: Map<string, string[]>;
  /** Queues answers for the next dialogs: a choice, a text, true or false, or undefined to dismiss one. */
  answer(...answers: unknown[]): void;
}

export function createRecordingUi(): { record: UiRecord; members: Partial<ExtensionUIContext> } {
  const answers: unknown[] = [];
  const record: UiRecord = {
    notifications: [],
    dialogs: [],
    statuses: new Map(),
    widgets: new Map(),
    answer: (...more) => void answers.push(...more),
  };
  let editorText = "";

  async function open<Answer>(dialog: RecordedDialog): Promise<Answer> {
    record.dialogs.push(dialog);
    if (answers.length === 0) {
      throw new PierError("NO_ANSWER", `the test has no answer for the ${dialog.kind} dialog "${dialog.title}"`, {
        hint: "call agent.answer(...) before the step that opens it",
      });
    }
    const answer = answers.shift();
    if (answer !== undefined && dialog.choices?.includes(answer as string) === false) {
      throw new PierError("BAD_ANSWER", `"${answer}" is not one of the choices: ${dialog.choices.join(", ")}`);
    }
    return answer as Answer;
  }

  const members: Partial<ExtensionUIContext> = {
    select: (title, choices) => open({ kind: "select", title, choices }),
    confirm: async (title, text) => (await open({ kind: "confirm", title, text })) === true,
    input: (title, text) => open({ kind: "input", title, text }),
    editor: (title, text) => open({ kind: "editor", title, text }),
    custom: () => open({ kind: "custom", title: "" }),
    notify: (message, type = "info") => void record.notifications.push({ type, message: plainText(message) }),
    setStatus(key, text) {
      if (text === undefined) record.statuses.delete(key);
      else record.statuses.set(key, plainText(text));
    },
    setWidget(key, lines) {
      if (Array.isArray(lines)) record.widgets.set(key, lines.map(plainText));
      else record.widgets.delete(key);
    },
    getEditorText: () => editorText,
    setEditorText(text) {
      editorText = text;
    },
    pasteToEditor(text) {
      editorText += text;
    },
  };
  return { record, members };
}
