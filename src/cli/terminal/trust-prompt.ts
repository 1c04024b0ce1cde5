import { type Component, decodePrintableKey, truncateToWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { shortenPath } from "../../base/paths.ts";
import type { TrustAnswer } from "../../loader/trust/resolve.ts";
import type { TrustReview } from "../../loader/trust/review.ts";
import { Dialog, isKey } from "../../ui/dialogs/dialog.ts";
import { ScrollingList } from "../../ui/dialogs/list.ts";
import { hintRow } from "../../ui/key-hints.ts";
import { theme } from "../../ui/theme/active.ts";
import { showDialog } from "./screen/dialogs.ts";
import type { Screen } from "./screen/screen.ts";

/** The rows that the dialog needs besides the review: its frame, its answers and the footer. */
const FRAME_ROWS = 16;
const DIFF_COLORS = { "+": "toolDiffAdded", "-": "toolDiffRemoved", "@": "dim" } as const;

/** The first answer is preselected, and it never grants anything. */
function answersFor({ state }: TrustReview): [TrustAnswer | "keep", string][] {
  if (state === "trusted") {
    return [
      ["keep", "Leave it as it is"],
      ["trust-edits", "Trust further edits until I quit"],
      ["distrust", "Stop trusting it"],
    ];
  }
  if (state === "changed") {
    return [
      ["skip", "Not now"],
      ["trust", "Trust this change"],
      ["trust-edits", "Trust it, and further edits until I quit"],
      ["distrust", "Stop trusting this project"],
    ];
  }
  return [
    [state === "distrusted" ? "keep" : "skip", "Not now"],
    ["trust", "Trust this project"],
    ["session", "Trust it until I quit"],
    ["distrust", "Never, and do not ask again"],
  ];
}

function titleFor({ state, root }: TrustReview): string {
  const name = shortenPath(root);
  if (state === "trusted") return `${name} is trusted`;
  return state === "changed" ? `${name} has changed since you trusted it` : `Trust ${name}?`;
}

function reviewLines({ state, loads, changes }: TrustReview): string[] {
  const paintLine = (line: string): string =>
    theme.fg(DIFF_COLORS[line[0] as keyof typeof DIFF_COLORS] ?? "toolDiffContext", line);
  return [
    ...changes.flatMap(({ type, path, diff }) => [
      theme.bold(`${type} ${path}`),
      ...diff.split("\n").map(paintLine),
      "",
    ]),
    theme.bold(state === "trusted" ? "It loads:" : "It would load:"),
    ...loads.map((line) => `  ${line}`),
  ];
}

/** The review, a page at a time. Long lines wrap, so that no part of a change is out of sight. */
function createPager(review: TrustReview, height: () => number): Component & { turn(pages: number): void } {
  let top = 0;
  let wrapped: { width: number; lines: string[] } | undefined;
  return {
    turn(pages) {
      top += pages * height();
    },
    invalidate() {
      wrapped = undefined;
    },
    render(width) {
      const wrap = (line: string): string[] => wrapTextWithAnsi(line.replaceAll("\t", "  "), Math.max(1, width - 2));
      if (wrapped?.width !== width) wrapped = { width, lines: reviewLines(review).flatMap(wrap) };
      const { lines } = wrapped;
      top = Math.max(0, Math.min(top, lines.length - height()));
      const page = lines.slice(top, top + height());
      const position = theme.fg("warning", `lines ${top + 1}-${top + page.length} of ${lines.length}`);
      const keys = hintRow([
        ["tui.select.pageDown", "more"],
        ["tui.select.pageUp", "back"],
      ]);
      return [...page, page.length < lines.length ? `${position}  ${keys}` : ""].map((line) =>
        truncateToWidth(` ${line}`, width, ""),
      );
    },
  };
}

class TrustDialog extends Dialog {
  readonly handleInput: (data: string) => void;

  constructor(screen: Screen, review: TrustReview, done: (answer?: TrustAnswer) => void) {
    super();
    const pager = createPager(review, () => Math.max(3, screen.terminal.rows - FRAME_ROWS));
    const answers = new ScrollingList<[TrustAnswer | "keep", string]>(([, label]) => ({ label }), 4);
    answers.items = answersFor(review);
    const choose = (answer = answers.selected?.[0]): void => done(answer === "keep" ? undefined : answer);
    this.handleInput = (data) => {
      if (isKey(data, "tui.select.pageDown")) pager.turn(1);
      else if (isKey(data, "tui.select.pageUp")) pager.turn(-1);
      else if (isKey(data, "tui.select.confirm")) choose();
      else if (isKey(data, "tui.select.cancel")) choose(answers.items[0]?.[0]);
      // The question can appear in the middle of a sentence, whose letters still belong to the editor.
      else if (!answers.move(data) && (/^[^\x00-\x1f]|^\x1b\[200~/.test(data) || decodePrintableKey(data)))
        screen.editor.handleInput(data);
    };
    this.layOut({
      title: titleFor(review),
      description: "A trusted project's code runs with all of your permissions.",
      body: [pager, answers],
      hints: () => [
        ["tui.select.confirm", "choose"],
        ["tui.select.cancel", "not now"],
      ],
    });
  }
}

/** Undefined leaves the saved decision as it is. */
export function askAboutTrust(screen: Screen, review: TrustReview): Promise<TrustAnswer | undefined> {
  const blocked = { kind: "permission", message: titleFor(review) } as const;
  return showDialog<TrustAnswer>(screen, (done) => new TrustDialog(screen, review, done), { blocked });
}
