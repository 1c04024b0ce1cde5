import type { Usage } from "@earendil-works/pi-ai";
import { emptyUsage, sumUsage } from "../../../core/agent/usage.ts";
import { usageOf } from "../../../core/session/deferred.ts";
import type { SessionEntry } from "../../../core/session/entries.ts";
import type { ReadonlySessionManager } from "../../../core/session/manager.ts";

/** Adding up a long conversation reads all of it, so that is done in slices which leave room for typing. */
const SLICE_MS = 4;

/** What a conversation has cost on all its branches. Each entry is counted once, however often the footer is drawn. */
export class Spending {
  total: Usage = emptyUsage();
  private readonly session: ReadonlySessionManager;
  private readonly onCounted: () => void;
  private counted = 0;
  private isCatchingUp = false;

  constructor(session: ReadonlySessionManager, onCounted: () => void) {
    this.session = session;
    this.onCounted = onCounted;
  }

  update(): void {
    if (!this.isCatchingUp) this.count(this.session.getEntries());
  }

  private count(entries: SessionEntry[]): void {
    const deadline = performance.now() + SLICE_MS;
    const usages: (Usage | undefined)[] = [this.total];
    while (this.counted < entries.length && performance.now() < deadline) {
      usages.push(usageOf(entries[this.counted++] as SessionEntry));
    }
    this.total = sumUsage(usages) ?? this.total;
    const wasCatchingUp = this.isCatchingUp;
    this.isCatchingUp = this.counted < entries.length;
    if (this.isCatchingUp) setImmediate(() => this.count(entries));
    else if (wasCatchingUp) {
      this.update();
      this.onCounted();
    }
  }
}
