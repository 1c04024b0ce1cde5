import { unlinkSync } from "node:fs";
import { errorMessage } from "../../base/errors.ts";
import { realPath } from "../../base/files.ts";
import { shortenPath } from "../../base/paths.ts";
import { plainLine } from "../../base/plain-text.ts";
import { formatAge, plural } from "../../base/quantities.ts";
import type { SessionInfo, SessionListProgress } from "../../core/session/entries.ts";
import { Picker, type PickerAction, wordSearch } from "../dialogs/picker.ts";
import { excerpt } from "../format.ts";
import { theme } from "../theme/active.ts";

type SessionsLoader = (onProgress?: SessionListProgress, signal?: AbortSignal) => Promise<SessionInfo[]>;
type Rename = (sessionPath: string, name: string | undefined) => Promise<void>;

interface View {
  everywhere: boolean;
  namedOnly: boolean;
  longestFirst: boolean;
  showPath: boolean;
  sessions: readonly SessionInfo[];
  loading: AbortController | undefined;
  problem: string;
}

function titleOf(session: SessionInfo): string {
  return session.name ? theme.bold(plainLine(session.name)) : excerpt(session.firstMessage);
}

function headingOf({ everywhere, namedOnly, longestFirst, loading }: View): string {
  const notes = [everywhere ? "all folders" : "this folder", namedOnly && "named", longestFirst && "longest first"];
  return `Resume a conversation (${[...notes, loading && "loading"].filter(Boolean).join(", ")})`;
}

/** `/resume` and `pi -r`. Rows appear while the files are still being read. */
export class SessionSelectorComponent extends Picker<SessionInfo> {
  readonly #view: View;
  readonly #loaders: [here: SessionsLoader, everywhere: SessionsLoader];
  readonly #requestRender: () => void;

  constructor(
    loadHere: SessionsLoader,
    loadEverywhere: SessionsLoader,
    onSelect: (sessionPath: string) => void,
    onCancel: () => void,
    _onExit: () => void,
    requestRender: () => void,
    { renameSession }: { renameSession?: Rename; showRenameHint?: boolean; keybindings?: unknown } = {},
    currentPath?: string,
  ) {
    const view: View = {
      everywhere: false,
      namedOnly: false,
      longestFirst: false,
      showPath: false,
      sessions: [],
      loading: undefined,
      problem: "",
    };
    const flip = (option: "namedOnly" | "longestFirst" | "showPath") => (): void => {
      view[option] = !view[option];
      this.#show();
    };
    const remove = (session?: SessionInfo): void => session && this.#askToDelete(session, currentPath);
    const actions: PickerAction<SessionInfo>[] = [
      { key: "tui.input.tab", hint: "folders", run: () => this.#load(!view.everywhere) },
      {
        key: "app.session.rename",
        hint: renameSession && "rename",
        run: (session) => session && renameSession && this.#askToRename(session, renameSession),
      },
      { key: "app.session.delete", hint: "delete", run: remove },
      { key: "app.session.deleteNoninvasive", run: (session) => !this.getSearchInput().getValue() && remove(session) },
      { key: "app.session.toggleNamedFilter", hint: "named", run: flip("namedOnly") },
      { key: "app.session.toggleSort", hint: "sort", run: flip("longestFirst") },
      { key: "app.session.togglePath", run: flip("showPath") },
    ];
    super({
      title: () => headingOf(view),
      items: [],
      search: wordSearch((session) => `${session.name ?? ""} ${session.id} ${session.cwd} ${session.allMessagesText}`),
      row: (session) => ({
        label: titleOf(session),
        note: `${plural(session.messageCount, "message")} · ${session.path === currentPath ? "open" : formatAge(session.modified)}`,
      }),
      detail: (session) => {
        if (view.problem) return theme.fg("error", plainLine(view.problem));
        const place = view.showPath ? session?.path : view.everywhere && session?.cwd;
        return place ? theme.fg("dim", plainLine(shortenPath(place))) : "";
      },
      emptyText: () => (view.loading ? "Loading…" : "No conversations found"),
      verb: "resume",
      actions,
      onSelect: ({ path }) => onSelect(path),
      onCancel,
    });
    this.#view = view;
    this.#loaders = [loadHere, loadEverywhere];
    this.#requestRender = requestRender;
    void this.#load(false);
  }

  /** Extensions give the focus to this. */
  getSessionList(): this {
    return this;
  }

  override handleInput(data: string): void {
    this.#view.problem = "";
    super.handleInput(data);
  }

  override dispose(): void {
    this.#view.loading?.abort();
    super.dispose();
  }

  async #load(everywhere: boolean): Promise<void> {
    this.#view.loading?.abort();
    const loading = new AbortController();
    const update = (change: Partial<View>): void => {
      if (!loading.signal.aborted) this.#show(change);
    };
    update({ everywhere, loading, sessions: [] });
    try {
      const load = this.#loaders[everywhere ? 1 : 0];
      const sessions = await load((_done, _total, soFar) => soFar && update({ sessions: soFar }), loading.signal);
      update({ sessions, loading: undefined });
    } catch (error) {
      update({ problem: errorMessage(error), loading: undefined });
    }
  }

  #show(change: Partial<View> = {}): void {
    const { sessions, namedOnly, longestFirst } = Object.assign(this.#view, change);
    const listed = sessions.filter(({ name }) => name || !namedOnly);
    if (longestFirst) listed.sort((a, b) => b.messageCount - a.messageCount);
    // A cursor that was never moved stays on the newest row as rows arrive.
    this.setItems(listed, this.list.index === 0 ? () => true : undefined);
    this.#requestRender();
  }

  async #change(work: () => unknown, sessions: () => readonly SessionInfo[]): Promise<void> {
    try {
      await work();
      this.#show({ sessions: sessions() });
    } catch (error) {
      this.#show({ problem: errorMessage(error) });
    }
  }

  #askToRename(session: SessionInfo, rename: Rename): void {
    this.ask("New name", session.name ?? "", (name) => {
      const work = (): Promise<unknown> => rename(session.path, name).then(() => Object.assign(session, { name }));
      if (name) void this.#change(work, () => this.#view.sessions);
    });
  }

  #askToDelete(session: SessionInfo, currentPath: string | undefined): void {
    if (currentPath && realPath(currentPath) === realPath(session.path)) {
      this.#show({ problem: "The open conversation cannot be deleted" });
      return;
    }
    this.ask("Delete this conversation for good? Type y to confirm", "", (answer) => {
      const others = (): SessionInfo[] => this.#view.sessions.filter((other) => other !== session);
      if (/^y(es)?$/i.test(answer)) void this.#change(() => unlinkSync(session.path), others);
    });
  }
}
