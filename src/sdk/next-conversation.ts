import { PierError } from "../base/errors.ts";
import { statIfPresent } from "../base/files.ts";
import { SessionManager } from "../core/session/manager.ts";
import { textOf } from "../ui/format.ts";

/** A new conversation, stored where and how `current` is. */
export function emptyConversation(current: SessionManager, parentSession?: string): SessionManager {
  return current.isPersisted()
    ? SessionManager.create(current.getCwd(), current.getSessionDir(), { parentSession })
    : SessionManager.inMemory(current.getCwd(), { parentSession });
}

function copyBranch(current: SessionManager, leafId: string | null): SessionManager {
  const file = current.getSessionFile();
  if (leafId !== null && file && statIfPresent(file)) {
    const copy = SessionManager.open(file, current.getSessionDir(), current.getCwd());
    copy.createBranchedSession(leafId);
    return copy;
  }
  // A saved conversation has no file until somebody has spoken, so there is nothing in it to copy.
  if (leafId === null || current.isPersisted()) return emptyConversation(current, file);
  const copy = SessionManager.inMemory(current.getCwd(), undefined, [current.getHeader(), ...current.getEntries()]);
  copy.createBranchedSession(leafId);
  return copy;
}

/** Checks the entry now. `open` makes the copy, and leaves `current` as it is. */
export function planFork(
  current: SessionManager,
  entryId: string,
  position: "before" | "at",
): { selectedText?: string; open(): SessionManager } {
  const entry = current.getEntry(entryId);
  if (entry && position === "at") return { open: () => copyBranch(current, entry.id) };
  if (entry?.type === "message" && entry.message.role === "user") {
    return { selectedText: textOf(entry.message.content), open: () => copyBranch(current, entry.parentId) };
  }
  throw new PierError("INVALID_FORK", `${entryId} is not ${entry ? "a user's message" : "an entry of this session"}`, {
    hint: "/fork, or get_fork_messages over RPC, lists the places to fork from",
  });
}
