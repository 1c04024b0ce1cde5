import { closestWord } from "../../base/closest-word.ts";
import type { Diagnostic } from "../../base/diagnostics.ts";
import type { EventName } from "./types.ts";

export const EVENT_NAMES = [
  "project_trust",
  "resources_discover",
  "session_start",
  "session_shutdown",
  "session_info_changed",
  "session_before_switch",
  "session_before_fork",
  "session_before_tree",
  "session_tree",
  "session_before_compact",
  "session_compact",
  "session_compact_failed",
  "input",
  "user_bash",
  "before_agent_start",
  "agent_start",
  "agent_end",
  "agent_before_settle",
  "agent_settled",
  "turn_start",
  "turn_end",
  "message_start",
  "message_update",
  "message_end",
  "tool_execution_start",
  "tool_call",
  "tool_execution_update",
  "tool_result",
  "tool_execution_end",
  "context",
  "context_with_system",
  "before_provider_headers",
  "before_provider_request",
  "after_provider_response",
  "provider_stream_event",
  "request_failed",
  "model_select",
  "thinking_level_select",
  "ui_prompt_start",
  "ui_prompt_end",
] as const satisfies readonly EventName[];

/** Pi's events for features that Pier lacks. */
export const UNSUPPORTED_EVENTS = ["mcp_servers_change", "cache_warming_decision"];

/** Packages listen to these beside `session_start` so as to run on old releases of Pi too. That is no mistake. */
export const RETIRED_EVENTS = ["session_switch", "session_fork", "session_branch"];

/** What is wrong with subscribing to `name`, if anything. */
export function checkEventName(name: string): Pick<Diagnostic, "message" | "hint"> | undefined {
  if ((EVENT_NAMES as readonly string[]).includes(name) || RETIRED_EVENTS.includes(name)) return undefined;
  if (UNSUPPORTED_EVENTS.includes(name)) return { message: `Pier never fires the event "${name}"` };
  const meant = closestWord(name, EVENT_NAMES);
  return {
    message: `there is no event "${name}", so its handler will never run`,
    hint: meant ? `did you mean "${meant}"?` : "docs/extensions.md lists the events",
  };
}
