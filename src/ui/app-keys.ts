import type { KeybindingDefinition, KeybindingDefinitions, KeyId } from "@earendil-works/pi-tui";

function action(description: string, ...defaultKeys: KeyId[]): KeybindingDefinition {
  return { description, defaultKeys };
}

const APP_KEYS = {
  "app.interrupt": action("Stop the agent, or close what is open", "escape"),
  "app.clear": action("Empty the editor; twice to quit", "ctrl+c"),
  "app.exit": action("Quit, if the editor is empty", "ctrl+d"),
  "app.suspend": action("Suspend to the shell", "ctrl+z"),
  "app.editor.external": action("Edit the message in your own editor", "ctrl+g"),
  "app.clipboard.pasteImage": action("Paste an image or text", "ctrl+v"),
  "app.tools.expand": action("Show or fold tool output", "ctrl+o"),
  "app.message.copy": action("Copy the last reply", "ctrl+x"),
  "app.message.followUp": action("Queue a follow-up", "alt+enter"),
  "app.message.dequeue": action("Take queued text back", "alt+up"),
  "app.thinking.cycle": action("Next thinking level", "shift+tab"),
  "app.thinking.toggle": action("Show or fold thinking", "ctrl+t"),
  "app.thinking.save": action("Make the thinking level the default", "ctrl+s"),
  "app.model.select": action("Pick a model", "ctrl+l"),
  "app.model.cycleForward": action("Next model", "ctrl+p"),
  "app.model.cycleBackward": action("Previous model", "shift+ctrl+p"),
  "app.models.save": action("Save the choice of models", "ctrl+s"),
  "app.models.enableAll": action("Switch on the listed models", "ctrl+a"),
  "app.models.clearAll": action("Switch off the listed models", "ctrl+x"),
  "app.models.toggleProvider": action("Switch a provider's models", "ctrl+p"),
  "app.models.reorderUp": action("Move the model up", "alt+up"),
  "app.models.reorderDown": action("Move the model down", "alt+down"),
  "app.session.new": action("Begin a new conversation"),
  "app.session.tree": action("Open the conversation tree"),
  "app.session.fork": action("Fork the conversation"),
  "app.session.resume": action("Pick an earlier conversation"),
  "app.session.togglePath": action("Show or hide session files", "ctrl+p"),
  "app.session.toggleSort": action("Sort sessions by last use or by size", "ctrl+s"),
  "app.session.toggleNamedFilter": action("List named sessions only", "ctrl+n"),
  "app.session.rename": action("Rename the session", "ctrl+r"),
  "app.session.delete": action("Delete the session", "ctrl+d"),
  "app.session.deleteNoninvasive": action("Delete the session, if the search is empty", "ctrl+backspace"),
  "app.tree.foldOrUp": action("Fold the branch, or go to its start", "ctrl+left", "alt+left"),
  "app.tree.unfoldOrDown": action("Unfold the branch, or go to the next", "ctrl+right", "alt+right"),
  "app.tree.editLabel": action("Label the entry", "shift+l"),
  "app.tree.toggleLabelTimestamp": action("Show when labels were set", "shift+t"),
  "app.tree.filter.default": action("List messages and tool results", "ctrl+d"),
  "app.tree.filter.noTools": action("Leave out tool results", "ctrl+t"),
  "app.tree.filter.userOnly": action("List your messages only", "ctrl+u"),
  "app.tree.filter.labeledOnly": action("List labelled entries only", "ctrl+l"),
  "app.tree.filter.all": action("List every entry", "ctrl+a"),
  "app.tree.filter.cycleForward": action("Next tree filter", "ctrl+o"),
  "app.tree.filter.cycleBackward": action("Previous tree filter", "shift+ctrl+o"),
};

export type AppKeybinding = keyof typeof APP_KEYS;

declare module "@earendil-works/pi-tui" {
  interface Keybindings extends Record<AppKeybinding, true> {}
}

/** Windows Terminal keeps the usual keys for itself, under WSL too. */
function windowsKeys(): Record<string, KeyId[]> {
  const native = process.platform === "win32";
  if (!native && !process.env.WSL_DISTRO_NAME && !process.env.WSL_INTEROP) return {};
  return {
    "app.clipboard.pasteImage": ["alt+v", "ctrl+v"],
    "app.model.cycleBackward": ["alt+p"],
    "app.message.followUp": ["ctrl+q"],
    "app.message.dequeue": ["alt+q"],
    "app.suspend": native ? [] : ["ctrl+z"],
    "tui.editor.undo": [native ? "ctrl+z" : "alt+z"],
    "tui.altScreen.search": ["ctrl+f"],
    "tui.altScreen.previousPrompt": ["ctrl+up"],
    "tui.altScreen.nextPrompt": ["ctrl+down"],
  };
}

/** `base` with Pier's actions added, and the defaults of this platform. */
export function withAppKeys(base: KeybindingDefinitions): KeybindingDefinitions {
  const definitions: KeybindingDefinitions = { ...base, ...APP_KEYS };
  for (const [id, defaultKeys] of Object.entries(windowsKeys())) definitions[id] = { ...definitions[id], defaultKeys };
  return definitions;
}
