import type { Diagnostic } from "../../base/diagnostics.ts";
import { findProjectRoot, shortenPath } from "../../base/paths.ts";
import { recordProcessTrust } from "../../base/settings/process-trust.ts";
import type { DefaultProjectTrust } from "../../base/settings/types.ts";
import type { ProjectTrustEventResult } from "../../core/extensions/types.ts";
import { posixRelative } from "../discover/folder.ts";
import type { Place } from "../discover/top-level.ts";
import { writeDecision } from "./decisions.ts";
import { gatedPaths, locateProject, type Project } from "./project.ts";
import type { TrustReview } from "./review.ts";
import { isTrustedState, type TrustStatus, trustStatus } from "./status.ts";

/** `trust-edits` also trusts further edits until exit. `session` and `skip` are a yes and a no that are not saved. */
export type TrustAnswer = "trust" | "trust-edits" | "session" | "distrust" | "skip";
export type AskTrust = (review: TrustReview) => Promise<TrustAnswer>;

export interface TrustRequest extends Place {
  /** `--approve` or `--no-approve`. */
  override?: boolean;
  defaultTrust?: DefaultProjectTrust;
  /** Absent where nobody can answer. */
  ask?: AskTrust;
  /** Runs the `project_trust` handlers. Called at most once for a project, and only if it has something to trust. */
  askExtensions?: () => Promise<ProjectTrustEventResult | undefined>;
}

export interface TrustOutcome {
  trusted: boolean;
  /** Says what was skipped. It is an error if the project was trusted and has changed. */
  diagnostics: Diagnostic[];
}

/** What this process has learnt about a project, which outlives any one session in it. */
interface Memory {
  /** The flag holds for the process, so also for a session that an extension starts in it. */
  override?: boolean;
  startedEmpty?: boolean;
  extensionsAsked?: boolean;
  /** An unsaved answer that holds whatever the content. */
  verdict?: boolean;
  trustsEdits?: boolean;
  /** The content that the user last declined, so that only a further change asks again. */
  declined?: string;
}

const memories = new Map<string, Memory>();

function memoryOf({ root }: Project): Memory {
  if (!memories.has(root)) memories.set(root, {});
  return memories.get(root) as Memory;
}

export function applyTrustAnswer({ project, snapshot, state }: TrustReview, answer: TrustAnswer): void {
  Object.assign(memoryOf(project), {
    trustsEdits: answer === "trust-edits",
    verdict: answer === "skip" && state === "new" ? false : undefined,
    declined: answer === "skip" ? JSON.stringify(snapshot.digests) : undefined,
  });
  if (answer === "distrust") writeDecision(project, { trusted: false, digests: {} }, {});
  else if (answer !== "skip") {
    writeDecision(
      project,
      { trusted: true, digests: snapshot.digests, unsaved: answer === "session" || undefined },
      snapshot.texts,
    );
  }
}

function refusal(project: Project, { state, changed }: TrustStatus): TrustOutcome {
  const isChange = state === "changed";
  const names = isChange ? changed : gatedPaths(project).map((path) => posixRelative(project.root, path));
  if (names.length === 0) return { trusted: false, diagnostics: [] };
  const listed = names.length > 8 ? `${names.slice(0, 8).join(", ")} and ${names.length - 8} more` : names.join(", ");
  const root = shortenPath(project.root);
  const message = isChange
    ? `the project ${root} has changed since you trusted it, so it was not loaded: ${listed}`
    : `skipped ${listed}, because the project ${root} is not trusted`;
  const hint = "run `pi trust` to review it, or pass --approve or --no-approve for one run";
  return { trusted: false, diagnostics: [{ type: isChange ? "error" : "warning", message, hint }] };
}

async function consultExtensions(project: Project, { askExtensions, cwd, agentDir }: TrustRequest): Promise<void> {
  const memory = memoryOf(project);
  if (memory.extensionsAsked || !askExtensions || gatedPaths(project).length === 0) return;
  memory.extensionsAsked = true;
  const { trusted, remember } = (await askExtensions()) ?? {};
  if (trusted !== "yes" && trusted !== "no") return;
  if (remember) {
    const { reviewProject } = await import("./review.ts");
    applyTrustAnswer(reviewProject(cwd, agentDir), trusted === "yes" ? "trust" : "distrust");
  } else memory.verdict = trusted === "yes";
}

async function decide(request: TrustRequest): Promise<TrustOutcome> {
  const { override, defaultTrust, ask, cwd, agentDir } = request;
  const project = locateProject(request);
  const memory = memoryOf(project);
  memory.override = override ?? memory.override;
  if (memory.override !== undefined) return { trusted: memory.override, diagnostics: [] };
  await consultExtensions(project, request);
  // The files may change while a question is open, so every answer is followed by another look.
  for (;;) {
    if (memory.verdict) return { trusted: true, diagnostics: [] };
    if (memory.verdict === false) return refusal(project, { state: "distrusted", changed: [] });
    const status = trustStatus(project);
    const { state } = status;
    memory.startedEmpty ??= state === "empty";
    if (isTrustedState(state, defaultTrust)) return { trusted: true, diagnostics: [] };
    const isRefused = state === "distrusted" || (state === "new" && defaultTrust === "never");
    if (isRefused || !(ask || memory.trustsEdits || memory.startedEmpty)) return refusal(project, status);

    const { isInert, reviewProject } = await import("./review.ts");
    const review = reviewProject(cwd, agentDir);
    if (memory.trustsEdits) applyTrustAnswer(review, "trust-edits");
    else if (state === "new" && memory.startedEmpty && isInert(review)) applyTrustAnswer(review, "trust");
    else if (!ask || memory.declined === JSON.stringify(review.snapshot.digests)) return refusal(project, status);
    else applyTrustAnswer(review, await ask(review));
  }
}

/**
 * Whether the project may load now. The flag decides first, then extensions, the saved decision, `defaultProjectTrust`
 * and last the user. If the decision cannot be read or the content cannot be checked, this throws.
 */
export async function resolveProjectTrust(request: TrustRequest): Promise<TrustOutcome> {
  const root = findProjectRoot(request.cwd, request.agentDir);
  let outcome: TrustOutcome | undefined;
  try {
    outcome = await decide(request);
    return outcome;
  } finally {
    recordProcessTrust(root, outcome?.trusted ?? false);
  }
}

/** Whether the project could load now without a question. It asks nobody and saves nothing. */
export function isTrustCurrent(request: TrustRequest): boolean {
  const project = locateProject(request);
  const { override, verdict, trustsEdits } = memoryOf(project);
  return override ?? verdict ?? (trustsEdits || isTrustedState(trustStatus(project).state, request.defaultTrust));
}
