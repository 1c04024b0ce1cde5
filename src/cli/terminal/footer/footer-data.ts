import type { ReadonlyFooterDataProvider } from "../../../core/extensions/types.ts";
import { watchGitBranch } from "./git-branch.ts";

/** What a footer shows besides the session. An extension's footer gets this too. */
export class FooterData implements ReadonlyFooterDataProvider {
  readonly statuses = new Map<string, string>();
  getAvailableProviderCount: () => number = () => 0;
  private branch: string | null = null;
  private readonly listeners = new Set<() => void>();
  private stopWatching: (() => void) | undefined;

  follow(cwd: string): void {
    this.stopWatching?.();
    this.stopWatching = watchGitBranch(cwd, (branch) => {
      if (branch === this.branch) return;
      this.branch = branch;
      for (const listener of this.listeners) listener();
    });
  }

  getGitBranch(): string | null {
    return this.branch;
  }

  onBranchChange(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  getExtensionStatuses(): ReadonlyMap<string, string> {
    return this.statuses;
  }
}
