/* What extensions get as `@earendil-works/pi-agent-core`. */
export { Agent } from "../../core/agent/agent.ts";
export type * from "../../core/agent/types.ts";
export type { AgentMessage } from "../../core/messages.ts";
export type { ThinkingLevel } from "../../core/models/thinking.ts";
export * from "./agent-loop.ts";
export {
  DEFAULT_AGENT_IDENTITY,
  runToolCall,
  setDefaultStreamFn,
  streamProxy,
} from "./unsupported.ts";
