import type { AssistantMessage } from "@earendil-works/pi-ai";
import { describeChanges } from "./changes.ts";
import { createRedactor } from "./redact.ts";

/** One model call as it was observed. Nothing in it is redacted yet: show and store only its `report`. */
export interface Call {
  model: string;
  baseUrl: string;
  startedAt: number;
  answeredAt?: number;
  endedAt?: number;
  method?: string;
  url?: string;
  /** The credentials that the request carried. */
  secrets: string[];
  /** Kept as text, because the host goes on changing the objects. */
  payload?: string;
  previous?: Pick<Call, "model" | "payload" | "startedAt">;
  status?: number;
  headers?: Record<string, string>;
  reply?: AssistantMessage;
}

export interface Report {
  version: 1;
  time: string;
  model: string;
  method?: string;
  url: string;
  status?: number;
  latencyMs?: number;
  firstByteMs?: number;
  requestId?: string;
  stopReason?: string;
  error?: string;
  returnedModel?: string;
  rateLimits: Record<string, string>;
  usage?: AssistantMessage["usage"];
  changes: string[];
  request: unknown;
  response: AssistantMessage["content"];
}

const REQUEST_ID_HEADER = /^(x-)?(amzn-|goog-)?request-?id$/i;
const RATE_LIMIT_HEADER = /rate-?limit|^retry-after/i;

/** A query may carry a key under any name. */
function withoutQueryValues(url: string): string {
  return url.replace(/([?&](?!alt=|beta=|api-version=)[^=&]+=)[^&]*/g, "$1[redacted]");
}

export function report(call: Call): Report {
  const { startedAt, answeredAt, endedAt, reply, previous } = call;
  const redact = createRedactor(call.secrets);
  const headers = Object.entries(call.headers ?? {});
  // Redacted before they are compared, since an excerpt could cut a secret into a piece that no pattern knows.
  const [request, previousRequest] = [call.payload, previous?.payload].map((json) => json && redact(JSON.parse(json)));
  const changes = describeChanges(previous && { ...previous, request: previousRequest }, { ...call, request });
  const rest = redact({
    time: new Date(startedAt).toISOString(),
    model: call.model,
    method: call.method,
    url: withoutQueryValues(call.url ?? call.baseUrl),
    status: call.status,
    latencyMs: endedAt && endedAt - startedAt,
    firstByteMs: answeredAt && answeredAt - startedAt,
    requestId: headers.find(([name]) => REQUEST_ID_HEADER.test(name))?.[1] ?? reply?.responseId,
    stopReason: reply?.stopReason,
    error: reply?.errorMessage,
    returnedModel: reply?.errorMessage ? reply.responseModel : (reply?.responseModel ?? reply?.model),
    rateLimits: Object.fromEntries(headers.filter(([name]) => RATE_LIMIT_HEADER.test(name))),
    usage: reply?.usage,
    response: reply?.content ?? [],
  });
  return { version: 1, ...rest, changes, request };
}
