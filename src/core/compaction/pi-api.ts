import type { Api, Model, Usage } from "@earendil-works/pi-ai";
import type { RetryCallbacks, RetryPolicy } from "@earendil-works/pi-ai/utils/retry";
import { errorMessage } from "../../base/errors.ts";
import type { StreamFn, ThinkingLevel } from "../agent/types.ts";
import type { NavigateTreeOptions } from "../extensions/types.ts";
import type { AgentMessage } from "../messages.ts";
import type { SessionEntry } from "../session/entries.ts";
import { summarizeBranch } from "./branch-summary.ts";
import type { FileLists } from "./files.ts";
import { HANDOVER_FORM, type Summarizer, summarize, summarizeForCompaction, withFocus } from "./summarize.ts";
import type { CompactionPreparation, CompactionResult } from "./types.ts";

// The summaries as extensions call them, with the arguments in Pi's order.

type Strings = Record<string, string>;
type Transport = [
  thinkingLevel?: ThinkingLevel,
  streamFn?: StreamFn,
  env?: Strings,
  retry?: RetryPolicy,
  callbacks?: RetryCallbacks,
];

interface Access {
  model: Model<Api>;
  apiKey?: string;
  headers?: Strings;
  signal?: AbortSignal;
  reserveTokens?: number;
}

const streamDirectly: StreamFn = async (...request) =>
  (await import("@earendil-works/pi-ai/compat")).streamSimple(...request);

function summarizerFor({ model, apiKey, headers, signal, reserveTokens }: Access, transport: Transport): Summarizer {
  const [thinkingLevel, stream = streamDirectly, env, retry, callbacks] = transport;
  return { model, stream, thinkingLevel, reserveTokens, retry, callbacks, options: { apiKey, headers, signal, env } };
}

export function compact(
  preparation: CompactionPreparation,
  model: Model<Api>,
  apiKey?: string,
  headers?: Strings,
  customInstructions?: string,
  signal?: AbortSignal,
  ...transport: Transport
): Promise<CompactionResult> {
  return summarizeForCompaction(
    preparation,
    summarizerFor({ model, apiKey, headers, signal }, transport),
    customInstructions,
  );
}

export async function generateSummaryWithUsage(
  messages: AgentMessage[],
  model: Model<Api>,
  reserveTokens?: number,
  apiKey?: string,
  headers?: Strings,
  signal?: AbortSignal,
  customInstructions?: string,
  previousSummary?: string,
  ...transport: Transport
): Promise<{ text: string; usage?: Usage }> {
  const summarizer = summarizerFor({ model, apiKey, headers, signal, reserveTokens }, transport);
  const { summary, usage } = await summarize(
    messages,
    summarizer,
    withFocus(HANDOVER_FORM, customInstructions),
    previousSummary,
  );
  return { text: summary, usage };
}

export async function generateSummary(...args: Parameters<typeof generateSummaryWithUsage>): Promise<string> {
  return (await generateSummaryWithUsage(...args)).text;
}

export interface GenerateBranchSummaryOptions
  extends Access,
    NavigateTreeOptions,
    Pick<Summarizer, "thinkingLevel" | "retry" | "callbacks"> {
  streamFn?: StreamFn;
  env?: Strings;
}

export async function generateBranchSummary(
  entries: SessionEntry[],
  options: GenerateBranchSummaryOptions,
): Promise<Partial<FileLists> & { summary?: string; usage?: Usage; aborted?: boolean; error?: string }> {
  const { thinkingLevel, streamFn, env, retry, callbacks, signal } = options;
  try {
    const written = await summarizeBranch(
      entries,
      summarizerFor(options, [thinkingLevel, streamFn, env, retry, callbacks]),
      options,
    );
    return { summary: written?.summary, usage: written?.usage, ...written?.details };
  } catch (error) {
    return signal?.aborted ? { aborted: true } : { error: errorMessage(error) };
  }
}
