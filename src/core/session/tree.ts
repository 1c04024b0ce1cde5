import { PierError } from "../../base/errors.ts";
import { buildContextEntries, buildSessionContext, buildSessionProjection, pathTo } from "./context.ts";
import type { LabelEntry, SessionContext, SessionEntry, SessionProjection, SessionTreeNode } from "./entries.ts";

/** A conversation's entries, and the leaf that the next one will hang from. It only ever grows. */
export class SessionTree {
  protected entries: SessionEntry[] = [];
  protected byId = new Map<string, SessionEntry>();
  protected labels = new Map<string, LabelEntry>();
  protected leafId: string | null = null;
  private name: string | undefined;

  protected replaceEntries(entries: SessionEntry[]): void {
    this.entries = [];
    this.byId = new Map();
    this.labels = new Map();
    this.name = undefined;
    for (const entry of entries) this.index(entry);
    this.leafId = entries.findLast((entry) => entry.id)?.id ?? null;
  }

  protected index(entry: SessionEntry): void {
    this.entries.push(entry);
    this.byId.set(entry.id, entry);
    if (entry.type === "session_info") this.name = entry.name?.trim() || undefined;
    if (entry.type !== "label") return;
    if (entry.label) this.labels.set(entry.targetId, entry);
    else this.labels.delete(entry.targetId);
  }

  protected requireEntry(id: string): SessionEntry {
    const entry = this.byId.get(id);
    if (!entry) throw new PierError("ENTRY_NOT_FOUND", `this session has no entry ${id}`);
    return entry;
  }

  getSessionName(): string | undefined {
    return this.name;
  }

  getEntries(): SessionEntry[] {
    return [...this.entries];
  }

  getEntryCount(): number {
    return this.entries.length;
  }

  getEntry(id: string): SessionEntry | undefined {
    return this.byId.get(id);
  }

  getLeafId(): string | null {
    return this.leafId;
  }

  getLeafEntry(): SessionEntry | undefined {
    return this.leafId === null ? undefined : this.byId.get(this.leafId);
  }

  getChildren(parentId: string): SessionEntry[] {
    return this.entries.filter((entry) => entry.parentId === parentId);
  }

  getLabel(id: string): string | undefined {
    return this.labels.get(id)?.label;
  }

  /** Root first, and with the entries that compaction replaced. */
  getBranch(fromId?: string): SessionEntry[] {
    return pathTo(fromId ?? this.leafId, this.byId);
  }

  /** An entry whose parent does not precede it counts as a root, which also rules out cycles. */
  getTree(): SessionTreeNode[] {
    const roots: SessionTreeNode[] = [];
    const nodes = new Map<string | null, SessionTreeNode>();
    for (const entry of this.entries) {
      const label = this.labels.get(entry.id);
      const node: SessionTreeNode = { entry, children: [], label: label?.label, labelTimestamp: label?.timestamp };
      (nodes.get(entry.parentId)?.children ?? roots).push(node);
      nodes.set(entry.id, node);
    }
    return roots;
  }

  buildContextEntries(): SessionEntry[] {
    return buildContextEntries(this.entries, this.leafId, this.byId);
  }

  buildSessionProjection(): SessionProjection {
    return buildSessionProjection(this.entries, this.leafId, this.byId);
  }

  buildSessionContext(): SessionContext {
    return buildSessionContext(this.entries, this.leafId, this.byId);
  }

  /** Makes the next entry a child of `id`. */
  branch(id: string): void {
    this.leafId = this.requireEntry(id).id;
  }

  /** Makes the next entry a new root. */
  resetLeaf(): void {
    this.leafId = null;
  }
}
