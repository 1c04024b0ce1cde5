/* What extensions get as `@earendil-works/pi-agent-core`. */
export { Agent } from "../../core/agent/agent.ts";
export type * from "../../core/agent/types.ts";
export type { AgentMessage } from "../../core/messages.ts";
export type { ThinkingLevel } from "../../core/models/thinking.ts";
export {
  agentLoop,
  agentLoopContinue,
  DEFAULT_AGENT_IDENTITY,
  runAgentLoop,
  runAgentLoopContinue,
  runToolCall,
  setDefaultStreamFn,
  streamProxy,
} from "./unsupported.ts";
