import { Loader, type LoaderIndicatorOptions } from "@earendil-works/pi-tui";
import { plainLine } from "../../../base/plain-text.ts";
import { hintRow } from "../../../ui/key-hints.ts";
import { theme } from "../../../ui/theme/active.ts";
import { paint } from "../../../ui/theme/widgets.ts";
import { styledText } from "./notices.ts";
import type { Screen } from "./screen.ts";

/** Of the tasks under way, the spinner names the last in this list. */
const TASKS = ["turn", "loading", "summary", "retry"] as const;
type Task = (typeof TASKS)[number];

/** How extensions want a turn's spinner to look. */
export interface WorkingStyle {
  message?: string;
  indicator?: LoaderIndicatorOptions;
  hidden?: boolean;
}

/** The spinner above the editor. */
export class Activity {
  private readonly screen: Screen;
  private readonly labels = new Map<Task, string>();
  private style: WorkingStyle = {};
  private spinner: Loader | undefined;
  private indicator: LoaderIndicatorOptions | undefined;

  constructor(screen: Screen) {
    this.screen = screen;
  }

  get isBusy(): boolean {
    return this.labels.size > 0;
  }

  /** Starts, relabels or, without a label, ends a task. */
  set(task: Task, label: string | undefined): void {
    if (label === undefined) this.labels.delete(task);
    else this.labels.set(task, plainLine(label));
    this.screen.terminal.setWorking(this.labels.size > 0);
    this.draw();
  }

  async during<Result>(task: Task, label: string, work: () => Promise<Result>): Promise<Result> {
    this.set(task, label);
    try {
      return await work();
    } finally {
      this.set(task, undefined);
    }
  }

  clear(): void {
    for (const task of TASKS) this.set(task, undefined);
  }

  restyle(style: WorkingStyle): void {
    this.style = { ...this.style, ...style };
    this.draw();
  }

  private draw(): void {
    const { tui, regions } = this.screen;
    const task = TASKS.findLast((name) => this.labels.has(name));
    const style = task === "turn" ? this.style : {};
    if (!task || style.hidden) {
      this.spinner?.stop();
      this.spinner = undefined;
    } else {
      const label = style.message === undefined ? `${this.labels.get(task)}…` : styledText(style.message);
      const hint = task === "loading" ? "" : hintRow([["app.interrupt", "to stop"]]);
      this.spinner ??= new Loader(tui, paint("accent"), paint("muted"), "", style.indicator);
      if (style.indicator !== this.indicator) this.spinner.setIndicator(style.indicator);
      this.indicator = style.indicator;
      this.spinner.setMessage(hint ? `${theme.fg("muted", label)}  ${hint}` : label);
    }
    regions.activity.children = this.spinner ? [this.spinner] : [];
    tui.requestRender();
  }
}
