import type { AuthInfoLink } from "@earendil-works/pi-ai";
import { type Component, hyperlink, type Input, type TUI, truncateToWidth } from "@earendil-works/pi-tui";
import { errorMessage } from "../../base/errors.ts";
import { plainLine, plainText } from "../../base/plain-text.ts";
import { openInBrowser } from "../../base/web/open-in-browser.ts";
import { copyToClipboard } from "../clipboard.ts";
import { LiveText } from "../components/live-text.ts";
import { theme } from "../theme/active.ts";
import { Dialog, type Hint, isKey } from "./dialog.ts";
import { createField } from "./field.ts";

const CANCELLED = "Login cancelled";

interface Question {
  message: string;
  field: Input;
  secret: boolean;
}

function masked(field: Input): Component {
  return {
    invalidate: () => {},
    render: (width) => [truncateToWidth(` › ${"•".repeat(field.getValue().length)}${theme.inverse(" ")}`, width, "…")],
  };
}

/** The screen of one sign-in. The provider's flow drives it. */
export class LoginDialogComponent extends Dialog {
  readonly #tui: TUI;
  readonly #title: string;
  readonly #cancel = new AbortController();
  #notes: string[] = [];
  #status = "";
  #url: string | undefined;
  #question: Question | undefined;

  constructor(
    tui: TUI,
    providerId: string,
    onComplete: (success: boolean, message?: string) => void,
    providerName: string = providerId,
    title = `Sign in to ${providerName}`,
  ) {
    super();
    this.#tui = tui;
    this.#title = plainLine(title);
    this.signal.addEventListener("abort", () => onComplete(false, CANCELLED));
    this.#arrange();
  }

  get signal(): AbortSignal {
    return this.#cancel.signal;
  }

  showAuth(url: string, instructions?: string): void {
    this.#showAddress(url, instructions ? [plainText(instructions)] : []);
    openInBrowser(url);
  }

  showDeviceCode({ verificationUri, userCode }: { verificationUri: string; userCode: string }): void {
    this.#showAddress(verificationUri, [`Enter the code ${theme.bold(theme.fg("warning", plainLine(userCode)))}`]);
  }

  showDetails(lines: string[]): void {
    this.#notes = lines;
    this.#arrange();
  }

  showInfo(message: string, links: readonly AuthInfoLink[] = []): void {
    const listed = links.map(({ url, label }) => theme.fg("mdLink", plainLine(label ? `${label}: ${url}` : url)));
    this.showDetails([...this.#notes, plainText(message), ...listed]);
  }

  showProgress(message: string): void {
    this.#status = plainText(message);
    this.#tui.requestRender();
  }

  showWaiting(message: string): void {
    this.showProgress(message);
  }

  showManualInput(prompt: string): Promise<string> {
    return this.showPrompt(prompt);
  }

  /** Rejects when the sign-in is cancelled, or when `signal` withdraws the question. A secret is shown as dots. */
  showPrompt(
    message: string,
    placeholder?: string,
    options: { secret?: boolean; signal?: AbortSignal } = {},
  ): Promise<string> {
    const question = { message: plainText(message), field: createField("", placeholder), secret: !!options.secret };
    const withdrawn = AbortSignal.any([this.signal, options.signal ?? this.signal]);
    this.#question = question;
    this.#arrange();
    return new Promise<string>((resolve, reject) => {
      question.field.onSubmit = resolve;
      if (withdrawn.aborted) reject(new Error(CANCELLED));
      withdrawn.addEventListener("abort", () => reject(new Error(CANCELLED)));
    }).finally(() => {
      if (this.#question === question) this.#question = undefined;
      this.#arrange();
    });
  }

  handleInput(data: string): void {
    if (isKey(data, "tui.select.cancel")) this.#cancel.abort();
    else if (this.#url && isKey(data, "app.message.copy")) {
      copyToClipboard(this.#url).then(
        () => this.showProgress("Copied the address"),
        (error) => this.showProgress(errorMessage(error)),
      );
    } else this.#question?.field.handleInput(data);
  }

  #showAddress(url: string, notes: string[]): void {
    this.#url = url;
    // As a link, it can be clicked however many rows it takes.
    const address = plainLine(url);
    this.showDetails(["Open this address:", hyperlink(theme.fg("mdLink", address), address), ...notes]);
  }

  #arrange(): void {
    const question = this.#question;
    const hints: Hint[] = [["tui.select.cancel", "cancel"]];
    if (this.#url) hints.unshift(["app.message.copy", "copy the address"]);
    if (question) hints.unshift(["tui.select.confirm", "submit"]);
    this.focusOn(question?.field);
    this.layOut({
      title: this.#title,
      body: [
        new LiveText(() => this.#notes.join("\n")),
        new LiveText(() => this.#status && theme.fg("muted", this.#status)),
        ...(question
          ? [new LiveText(() => question.message), question.secret ? masked(question.field) : question.field]
          : []),
      ],
      hints: () => hints,
    });
    this.#tui.requestRender();
  }
}
