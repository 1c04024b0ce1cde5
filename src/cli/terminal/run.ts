import { unsupported } from "../../base/errors.ts";
import type { AgentOptions } from "../agent/options.ts";

/** Runs the terminal UI until the user leaves it. */
export async function runTerminal(_options: AgentOptions): Promise<void> {
  throw unsupported("the terminal UI");
}
