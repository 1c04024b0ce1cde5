import { errorMessage, formatError, PierError } from "../../base/errors.ts";
import { isJsonObject } from "../../base/jsonc.ts";
import type { AgentSessionRuntime } from "../../sdk/runtime.ts";
import type { ReservedStdout } from "../agent/stdout.ts";
import { note } from "../output.ts";
import { RPC_COMMANDS } from "./commands.ts";
import { JsonText } from "./tree-json.ts";
import type { RpcUi } from "./ui.ts";

export interface Dispatcher {
  receive(line: string): void;
  /** Answers a record that could not be read. */
  refuse(reason: string): void;
  /** Resolves when every command received so far has its response. */
  drained(): Promise<unknown>;
}

function errorText(error: unknown): string {
  const notes = error instanceof PierError ? [error.detail, error.hint] : [];
  return [errorMessage(error), ...notes].filter(Boolean).join("\n");
}

/**
 * Commands start in the order they came, once `ready`, and overlap. None starts while the session is being replaced.
 * A dialog's answer never waits behind one.
 */
export function createDispatcher(
  runtime: AgentSessionRuntime,
  stdout: ReservedStdout,
  ui: RpcUi,
  ready: Promise<unknown>,
): Dispatcher {
  const unanswered = new Set<Promise<void>>();
  let latestStart = ready;

  async function execute(record: Record<string, unknown>): Promise<void> {
    const response = { id: record.id, type: "response", command: record.type };
    try {
      const command = RPC_COMMANDS.get(String(record.type));
      if (!command) throw new PierError("UNKNOWN_COMMAND", `Unknown command: ${record.type}`);
      const id = typeof record.id === "string" ? record.id : undefined;
      const reportLate = (error: unknown): void => note(formatError(error));
      const data = await command(record, { runtime, session: runtime.session, id, reportLate });
      if (!(data instanceof JsonText)) return stdout.writeRecord({ ...response, success: true, data });
      stdout.write(`${JSON.stringify({ ...response, success: true }).slice(0, -1)},"data":${data.text}}\n`);
    } catch (error) {
      stdout.writeRecord({ ...response, success: false, error: errorText(error) });
    }
  }

  function refuse(reason: string): void {
    stdout.writeRecord({
      type: "response",
      command: "parse",
      success: false,
      error: `Failed to parse command: ${reason}`,
    });
  }

  function receive(line: string): void {
    let record: unknown;
    try {
      record = JSON.parse(line);
    } catch (error) {
      refuse(errorMessage(error));
      return;
    }
    if (!isJsonObject(record)) refuse("a command is a JSON object with a type");
    else if (record.type === "extension_ui_response") ui.answer(record);
    else {
      const turn = latestStart.then(() => runtime.waitForReplacement());
      const answered: Promise<void> = turn.then(() => execute(record)).finally(() => unanswered.delete(answered));
      unanswered.add(answered);
      latestStart = turn;
    }
  }

  return { receive, refuse, drained: () => Promise.all([ready, ...unanswered]) };
}
