import { shortenPath } from "../../../base/paths.ts";
import { applyTrustAnswer } from "../../../loader/trust/resolve.ts";
import { reviewProject } from "../../../loader/trust/review.ts";
import type { App } from "../app.ts";
import { reloadEverything } from "../reload.ts";
import { confirmDone, notify } from "../screen/notices.ts";
import { askAboutTrust } from "../trust-prompt.ts";

export async function reviewTrust(app: App): Promise<void> {
  const { screen, runtime, options } = app;
  const review = reviewProject(runtime.cwd, runtime.services.agentDir);
  if (review.state === "empty") return confirmDone(screen, `${shortenPath(review.root)} has nothing that needs trust`);
  const answer = await askAboutTrust(screen, review);
  if (!answer || answer === "skip") return;
  applyTrustAnswer(review, answer);
  await reloadEverything(app);
  confirmDone(screen, `${shortenPath(review.root)} is ${answer === "distrust" ? "not trusted" : "trusted"}`);
  if (options.approve !== undefined)
    notify(screen, `--${options.approve ? "" : "no-"}approve still decides for this run`, "warning");
}
