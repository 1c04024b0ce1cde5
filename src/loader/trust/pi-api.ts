import { getAgentDir } from "../../base/paths.ts";
import { forgetDecision } from "./decisions.ts";
import { gatedPaths, locateProject } from "./project.ts";
import { applyTrustAnswer } from "./resolve.ts";
import { reviewProject } from "./review.ts";
import { trustStatus } from "./status.ts";

export function hasTrustRequiringProjectResources(cwd: string): boolean {
  return gatedPaths(locateProject({ cwd, agentDir: getAgentDir() })).length > 0;
}

/** Pi's view of the saved decisions. A project that has changed since it was trusted is undecided, which is null. */
export class ProjectTrustStore {
  readonly #agentDir: string;

  constructor(agentDir: string) {
    this.#agentDir = agentDir;
  }

  getEntry(cwd: string): { path: string; decision: boolean } | null {
    const project = locateProject({ cwd, agentDir: this.#agentDir });
    const { state } = trustStatus(project);
    return state === "trusted" || state === "distrusted" ? { path: project.root, decision: state === "trusted" } : null;
  }

  get(cwd: string): boolean | null {
    return this.getEntry(cwd)?.decision ?? null;
  }

  set(cwd: string, decision: boolean | null): void {
    if (decision === null) forgetDecision(locateProject({ cwd, agentDir: this.#agentDir }));
    else applyTrustAnswer(reviewProject(cwd, this.#agentDir), decision ? "trust" : "distrust");
  }

  setMany(updates: { path: string; decision: boolean | null }[]): void {
    for (const { path, decision } of updates) this.set(path, decision);
  }
}
