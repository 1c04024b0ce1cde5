import { Picker, wordSearch } from "../dialogs/picker.ts";
import { excerpt } from "../format.ts";

interface UserMessageItem {
  id: string;
  text: string;
}

/** `/fork`: the user's messages, with the cursor on the latest. */
export class UserMessageSelectorComponent extends Picker<UserMessageItem> {
  constructor(
    messages: UserMessageItem[],
    onSelect: (entryId: string) => void,
    onCancel: () => void,
    initialId: string | undefined = messages.at(-1)?.id,
  ) {
    super({
      title: "Fork from a message",
      description: "The new conversation keeps everything before it, and the message returns to the editor.",
      items: messages,
      initial: ({ id }) => id === initialId,
      search: wordSearch(({ text }) => text),
      row: ({ text }) => ({ label: excerpt(text) }),
      verb: "fork",
      onSelect: ({ id }) => onSelect(id),
      onCancel,
    });
  }

  /** Extensions give the focus to this. */
  getMessageList(): this {
    return this;
  }
}
