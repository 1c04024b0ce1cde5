import { type Component, Text, type TUI } from "@earendil-works/pi-tui";
import { plainText } from "../../base/plain-text.ts";
import { type BashResult, describeFullOutput } from "../../core/messages.ts";
import { Preview } from "../components/preview.ts";
import { hintRow } from "../key-hints.ts";
import { theme } from "../theme/active.ts";
import { Block } from "./block.ts";

/** How much of the end of a running command's output is kept for the screen. */
const KEPT_CHARACTERS = 200_000;

/** A command that the user ran with `!` or `!!`. */
export class BashExecutionComponent extends Block {
  readonly #command: string;
  readonly #tui: TUI;
  readonly #excluded: boolean;
  #output = "";
  #result: Omit<BashResult, "output"> | undefined;

  constructor(command: string, tui: TUI, excludeFromContext = false, outputPad?: number) {
    super(outputPad);
    this.#command = command;
    this.#tui = tui;
    this.#excluded = excludeFromContext;
  }

  getCommand(): string {
    return this.#command;
  }

  getOutput(): string {
    return this.#output;
  }

  appendOutput(chunk: string): void {
    this.#output += chunk;
    if (this.#output.length > 2 * KEPT_CHARACTERS) this.#output = this.#output.slice(-KEPT_CHARACTERS);
    this.changed();
    this.#tui.requestRender();
  }

  setComplete(
    exitCode: number | undefined,
    cancelled: boolean,
    truncation?: { truncated: boolean },
    fullOutputPath?: string,
    fullOutputError?: string,
  ): void {
    this.#result = { exitCode, cancelled, truncated: truncation?.truncated ?? false, fullOutputPath, fullOutputError };
    this.changed();
  }

  protected build(): Component[] {
    const result = this.#result;
    const background = result ? (result.exitCode ? "toolErrorBg" : "toolSuccessBg") : "toolPendingBg";
    return [
      this.panel(background, [
        new Text(theme.fg("bashMode", theme.bold(`$ ${plainText(this.#command)}`)), 0, 0),
        new Preview(this.#output, { expanded: this.expanded, rows: 20, keep: "end" }),
        new Text(this.#status().join(theme.fg("dim", " · ")), 0, 0),
      ]),
    ];
  }

  #status(): string[] {
    const result = this.#result;
    if (!result) return [theme.fg("muted", "Running…"), hintRow([["app.interrupt", "to stop"]])];
    const notes: string[] = [];
    if (result.cancelled) notes.push(theme.fg("warning", "cancelled"));
    else if (result.exitCode) notes.push(theme.fg("error", `exit ${result.exitCode}`));
    if (result.truncated) notes.push(theme.fg("dim", plainText(describeFullOutput(result))));
    if (this.#excluded) notes.push(theme.fg("dim", "not sent to the model"));
    return notes;
  }
}
