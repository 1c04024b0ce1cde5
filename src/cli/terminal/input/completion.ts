import { type AutocompleteProvider, CombinedAutocompleteProvider, type SlashCommand } from "@earendil-works/pi-tui";
import type { AutocompleteProviderFactory } from "../../../core/extensions/types.ts";
import type { Screen } from "../screen/screen.ts";
import { createFileSearch } from "./file-search.ts";

/** An `@` that starts a word, and what follows it up to the cursor. */
const FILE_QUERY = /(?<=^|[\s([{<`'"=])@(?:"[^"]*|[^\s"]*)$/;

/** pi-tui's completion of commands and paths. Its `@` search needs the `fd` program, so Pier brings its own. */
function createProvider(cwd: string, listCommands: () => SlashCommand[]): AutocompleteProvider {
  const paths = new CombinedAutocompleteProvider([], cwd);
  const searchFiles = createFileSearch(cwd);
  return {
    async getSuggestions(lines, line, column, options) {
      const typed = (lines[line] ?? "").slice(0, column);
      const prefix = FILE_QUERY.exec(typed)?.[0];
      if (prefix) {
        const items = await searchFiles(prefix.replace(/^@"?/, ""));
        return items.length > 0 ? { prefix, items } : null;
      }
      // Extensions register commands at any time, so the list is made when it is needed.
      const provider = typed.trimStart().startsWith("/")
        ? new CombinedAutocompleteProvider(listCommands(), cwd)
        : paths;
      return provider.getSuggestions(lines, line, column, options);
    },
    applyCompletion: paths.applyCompletion.bind(paths),
    shouldTriggerFileCompletion: paths.shouldTriggerFileCompletion.bind(paths),
  };
}

/** The editor's completion: Pier's own, inside the wrappers that extensions add. */
export class Completion {
  private readonly screen: Screen;
  private readonly wrappers = new Set<{ wrap: AutocompleteProviderFactory }>();
  private base: AutocompleteProvider | undefined;

  constructor(screen: Screen) {
    this.screen = screen;
  }

  use(cwd: string, listCommands: () => SlashCommand[]): void {
    this.base = createProvider(cwd, listCommands);
    this.install();
  }

  /** Returns the function that takes the wrapper away again. */
  addWrapper(wrap: AutocompleteProviderFactory): () => void {
    const entry = { wrap };
    const remove = (): void => {
      this.wrappers.delete(entry);
      this.install();
    };
    this.wrappers.add(entry);
    try {
      this.install();
    } catch (error) {
      remove();
      throw error;
    }
    return remove;
  }

  install(): void {
    let provider = this.base;
    if (!provider) return;
    for (const { wrap } of this.wrappers) {
      const inherited: string[] = provider.triggerCharacters ?? [];
      provider = wrap(provider);
      provider.triggerCharacters = [...new Set([...inherited, ...(provider.triggerCharacters ?? [])])];
    }
    this.screen.editor.setAutocompleteProvider?.(provider);
  }
}
