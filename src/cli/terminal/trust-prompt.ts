import { decodePrintableKey } from "@earendil-works/pi-tui";
import { shortenPath } from "../../base/paths.ts";
import type { TrustAnswer } from "../../loader/trust/resolve.ts";
import type { TrustReview } from "../../loader/trust/review.ts";
import { theme } from "../../ui/theme/active.ts";
import { renderDiff } from "../../ui/tools/diff.ts";
import { showDialog } from "./screen/dialogs.ts";
import { PagedChoice } from "./screen/paged-choice.ts";
import type { Screen } from "./screen/screen.ts";

/** The first answer is preselected, and it never grants anything. */
function answersFor({ state }: TrustReview): [TrustAnswer | undefined, string][] {
  if (state === "trusted") {
    return [
      [undefined, "Leave it as it is"],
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
    [state === "distrusted" ? undefined : "skip", "Not now"],
    ["trust", "Trust this project"],
    ["session", "Trust it until I quit"],
    ["distrust", "Never, and do not ask again"],
  ];
}

function isText(data: string): boolean {
  return /^[^\x00-\x1f]|^\x1b\[200~/.test(data) || decodePrintableKey(data) !== undefined;
}

function titleFor({ state, root }: TrustReview): string {
  const name = shortenPath(root);
  if (state === "trusted") return `${name} is trusted`;
  return state === "changed" ? `${name} has changed since you trusted it` : `Trust ${name}?`;
}

function reviewLines({ state, loads, changes }: TrustReview): string[] {
  return [
    ...changes.flatMap(({ type, path, diff }) => [theme.bold(`${type} ${path}`), ...renderDiff(diff).split("\n"), ""]),
    theme.bold(state === "trusted" ? "It loads:" : "It would load:"),
    ...loads.map((line) => `  ${line}`),
  ];
}

/** Undefined leaves the saved decision as it is. */
export async function askAboutTrust(screen: Screen, review: TrustReview): Promise<TrustAnswer | undefined> {
  const title = titleFor(review);
  const answers = answersFor(review);
  const index = await showDialog<number>(
    screen,
    (onChoose, onCancel) =>
      new PagedChoice(screen, {
        title,
        description: "A trusted project's code runs with all of your permissions.",
        lines: () => reviewLines(review),
        labels: answers.map(([, label]) => label),
        onChoose,
        onCancel,
        // The question can appear in the middle of a sentence, whose letters still belong to the editor.
        onOtherKey: (data) => isText(data) && screen.editor.handleInput(data),
      }),
    { blocked: { kind: "permission", message: title } },
  );
  return answers[index ?? 0]?.[0];
}
