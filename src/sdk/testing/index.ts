/* `pier-agent/testing`. Like the main index, keep it to re-exports. */
export type { RecordedDialog, RecordedNotification } from "./recording-ui.ts";
export type * from "./scripted-server.ts";
export { startScriptedModel } from "./scripted-server.ts";
export type { TestAgent, TestAgentOptions, TestToolResult } from "./test-agent.ts";
export { createTestAgent } from "./test-agent.ts";
