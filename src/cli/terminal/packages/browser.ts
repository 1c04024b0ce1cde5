import { formatError } from "../../../base/errors.ts";
import { shortenPath } from "../../../base/paths.ts";
import { plainLine, plainText } from "../../../base/plain-text.ts";
import type { Place } from "../../../loader/discover/top-level.ts";
import type { Scope } from "../../../registry/types.ts";
import { ExtensionInputComponent } from "../../../ui/dialogs/input.ts";
import { wordSearch } from "../../../ui/dialogs/picker.ts";
import { theme } from "../../../ui/theme/active.ts";
import { packageContext } from "../../packages/context.ts";
import type { ResourceReport } from "../../packages/report.ts";
import { targetScope } from "../../packages/scopes.ts";
import type { Activity } from "../screen/activity.ts";
import { showDialog } from "../screen/dialogs.ts";
import { pickKey } from "../screen/pick.ts";
import type { Screen } from "../screen/screen.ts";
import { type Catalogue, isOn, type Listed, readCatalogue } from "./catalogue.ts";
import type { LoadRecords } from "./last-load.ts";
import * as operations from "./operations.ts";
import { describeListed, listedRow, resourceRow, SwitchList } from "./rows.ts";

/** Who shows the browser: `/packages`, with an agent to apply changes to, or `pi config`, without. */
export interface BrowserHost {
  screen: Screen;
  activity: Activity;
  place: Place;
  approve?: boolean;
  /** Start with the project's settings as the ones to change. */
  local?: boolean;
  loads(): LoadRecords;
  onChange?(): Promise<void>;
}

const TASKS = { install: "Install a package…", update: "Update all", undo: "Undo the last install, update or removal" };
type Entry = Listed | keyof typeof TASKS;

/** The list of packages, and the screens that open from it. */
class PackageBrowser {
  private readonly host: BrowserHost;
  private catalogue: Catalogue;
  private target: Scope;
  private remarks: operations.Remark[] = [];
  /** One operation at a time, each seeing what the one before has left. */
  private work: Promise<void> = Promise.resolve();
  private readonly refreshers = new Set<() => void>();

  constructor(host: BrowserHost) {
    this.host = host;
    this.target = targetScope(host, host.place);
    this.catalogue = readCatalogue(host.place, host.approve, host.loads());
  }

  async show(): Promise<void> {
    const entries = (): Entry[] => [
      ...this.catalogue.items,
      "install",
      ...(this.catalogue.items.some(({ source }) => source) ? (["update"] as const) : []),
      "undo",
    ];
    await this.showList<Entry>(entries, (entry) => (typeof entry === "string" ? entry : entry.key), {
      title: () =>
        `Packages ${theme.fg("muted", this.target.name === "project" ? "· changing this project" : "· changing your own settings")}`,
      row: (entry) => (typeof entry === "string" ? { label: `  ${TASKS[entry]}` } : listedRow(entry)),
      search: wordSearch((entry) => (typeof entry === "string" ? TASKS[entry] : `${entry.name} ${entry.source ?? ""}`)),
      detail: (entry) =>
        this.withRemarks(
          typeof entry === "object"
            ? describeListed(entry)
            : this.catalogue.notes.map(({ message }) => plainLine(message)).join("\n"),
        ),
      verb: "open",
      actions: [
        {
          key: "tui.input.tab",
          hint: "personal/project",
          run: () => this.run("Switching", async () => this.switchTarget()),
        },
      ],
      onSelect: (entry) => void (typeof entry === "string" ? this.startTask(entry) : this.open(entry)),
      onSwitch: (entry) => typeof entry === "object" && this.toggle(entry.key),
    });
    await this.work;
  }

  private switchTarget(): operations.Remark[] {
    this.target = targetScope({ local: this.target.name === "user" }, this.host.place);
    return [];
  }

  private find(key: string): Listed | undefined {
    return this.catalogue.items.find((item) => item.key === key);
  }

  private withRemarks(text: string): string {
    const remarks = this.remarks.map(({ tone, text: remark }) => theme.fg(tone, plainText(remark)));
    return ["", ...[text, ...remarks].filter(Boolean)].join("\n");
  }

  private run(label: string, operation: operations.Operation): void {
    const { activity, place, approve, loads, onChange } = this.host;
    const context = packageContext({
      place,
      approve,
      interactive: false,
      onProgress: (message) => activity.isBusy && activity.set("loading", message),
    });
    const perform = async (): Promise<void> => {
      this.remarks = await operation(context);
      await onChange?.();
      this.catalogue = readCatalogue(place, approve, loads());
      for (const refresh of this.refreshers) refresh();
    };
    this.work = this.work
      .then(() => activity.during("loading", label, perform))
      .catch((error) => {
        this.remarks = [{ text: formatError(error), tone: "error" }];
        this.host.screen.tui.requestRender();
      });
  }

  /** The state is read when the operation's turn comes, so that two quick presses undo each other. */
  private toggle(key: string, path?: string): void {
    this.run("Switching", async (context) => {
      const item = this.find(key);
      if (!item) return [];
      const chosen = path === undefined ? undefined : item.resources.filter((resource) => resource.path === path);
      return operations.switchTo(!isOn({ resources: chosen ?? item.resources }), item, this.target, chosen)(context);
    });
  }

  private async startTask(task: keyof typeof TASKS): Promise<void> {
    if (task === "update") return this.run("Updating", operations.update(this.catalogue.scopes));
    if (task === "undo") return this.run("Rolling back", operations.rollBack(this.catalogue.scopes));
    const description = "Its extensions will run with all of your permissions. `pi info <source>` shows it first.";
    const source = await showDialog<string>(
      this.host.screen,
      (done, cancel) =>
        new ExtensionInputComponent(
          "Install a package",
          "npm:name, git:host/path, builtin:name or a folder",
          done,
          cancel,
          { description },
        ),
    );
    if (source?.trim()) this.run("Installing", operations.install(this.target, source.trim()));
  }

  private async open(item: Listed): Promise<void> {
    const { source, scope, key } = item;
    if (!source) return this.showResources(item);
    const isHere = item.health !== "missing";
    const choice = await pickKey(this.host.screen, plainLine(source), {
      resources: isHere ? "Choose its resources…" : undefined,
      toggle: isHere ? (isOn(item) ? "Switch it off" : "Switch it on") : undefined,
      install: isHere ? undefined : "Install it",
      update: "Update it",
      rollBack: "Roll back its last change",
      remove: "Remove it",
    });
    if (choice === "resources") await this.showResources(item);
    else if (choice === "toggle") this.toggle(key);
    else if (choice === "install") this.run("Installing", operations.sync(scope));
    else if (choice === "update") this.run("Updating", operations.update([scope], [source]));
    else if (choice === "rollBack") this.run("Rolling back", operations.rollBack([scope], source));
    else if (choice === "remove") this.run("Removing", operations.remove(scope, source));
  }

  private showResources({ key, name }: Listed): Promise<void> {
    const toggle = ({ path }: ResourceReport): void => this.toggle(key, path);
    return this.showList<ResourceReport>(
      () => this.find(key)?.resources ?? [],
      ({ kind, path }) => `${kind} ${path}`,
      {
        title: plainLine(name),
        row: resourceRow,
        search: wordSearch(({ kind, path }) => `${kind} ${shortenPath(path)}`),
        detail: () => this.withRemarks(""),
        verb: "switch",
        onSelect: toggle,
        onSwitch: toggle,
      },
    );
  }

  /** Shows a list that follows the catalogue, and keeps its cursor on the same thing. */
  private async showList<Item>(
    list: () => Item[],
    keyOf: (item: Item) => string,
    options: Omit<ConstructorParameters<typeof SwitchList<Item>>[0], "items" | "onCancel">,
  ): Promise<void> {
    let refresh = (): void => {};
    await showDialog(this.host.screen, (_done, onCancel) => {
      const picker = new SwitchList<Item>({ ...options, items: list(), onCancel });
      refresh = () => {
        const current = picker.selected && keyOf(picker.selected);
        picker.setItems(list(), (item) => keyOf(item) === current);
      };
      this.refreshers.add(refresh);
      return picker;
    });
    this.refreshers.delete(refresh);
  }
}

/** Resolves when the user has left and the last operation has ended. */
export async function browsePackages(host: BrowserHost): Promise<void> {
  return new PackageBrowser(host).show();
}
