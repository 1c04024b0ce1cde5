import type { AgentMessage } from "../messages.ts";
import type { QueueMode } from "./types.ts";

/** Messages that wait for their point in a run. */
export class MessageQueue {
  mode: QueueMode = "one-at-a-time";
  onChange?: () => void;
  private waiting: AgentMessage[] = [];

  get messages(): readonly AgentMessage[] {
    return this.waiting;
  }

  add(message: AgentMessage): void {
    this.waiting.push(message);
    this.onChange?.();
  }

  take(count = this.mode === "all" ? this.waiting.length : 1): AgentMessage[] {
    const taken = this.waiting.splice(0, count);
    if (taken.length > 0) this.onChange?.();
    return taken;
  }

  clear(): AgentMessage[] {
    return this.take(this.waiting.length);
  }
}
