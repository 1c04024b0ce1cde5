import type { AssistantMessage } from "@earendil-works/pi-ai";
import { isContextOverflow } from "@earendil-works/pi-ai/utils/overflow";

export interface Failure {
  message: string;
  hint?: string;
}

/** How the protocols put an HTTP status before a body: `401: `, `401 ` or `openai API error (401): `. */
const STATUS_PREFIX = /^(?:[^{(]* API error \((\d{3})\): (?:\1 )?|(\d{3}):? )/;
const CHECK_ADDRESS = 'check the provider\'s "baseUrl" and "api" in models.json';

/** The first that matches the status or the provider's words applies. */
const HINTS: [RegExp, (provider: string) => string][] = [
  [/quota|billing|balance|credit|usage.?limit|^402/i, (id) => `check your plan with ${id}, or choose another model`],
  [/^40[13]|api.?key|authenticat/i, (id) => `check the key or sign-in; \`pi auth login ${id}\` stores a new one`],
  [/^404/, () => `check the model's id with \`pi --list-models\`, and ${CHECK_ADDRESS}`],
  [/^(429|5\d\d)|overloaded|rate.?limit/i, () => "try again in a while, or choose another model"],
  [/wrong version number/, () => 'the server does not speak TLS: its "baseUrl" should begin with http://'],
  [/certificate/i, () => "if you trust that certificate's authority, name its file in NODE_EXTRA_CA_CERTS"],
  [/timed out/i, () => "check the network and any proxy; for a slow server, raise httpIdleTimeoutMs in the settings"],
  [/^(connection error|fetch failed)/i, () => "check the network, any proxy, and that the server is running"],
  [/^the connection broke/, () => "try again"],
  [/stream ended|incomplete json/i, () => `try again; if it always happens, ${CHECK_ADDRESS}`],
];

/** The sentence in a JSON error or an HTML error page. Google wraps one body in another. */
function unwrap(body: string): string {
  if (/^\s*</.test(body)) return /<title>([^<]+)/i.exec(body)?.[1]?.trim() ?? "the server answered with a web page";
  try {
    const parsed = JSON.parse(body);
    const error = parsed.error ?? parsed;
    // A gateway such as OpenRouter keeps the real cause beside a general message.
    const words = [error.metadata?.raw, error.message, error.detail, error, error.status];
    const first = words.find((text) => typeof text === "string" && text);
    return first ? unwrap(first) : body;
  } catch {
    return body;
  }
}

/** A failed request, for a person to read. The reply keeps the raw text, which programs match against. */
export function describeFailure(reply: AssistantMessage): Failure {
  const raw = reply.errorMessage || "the request failed";
  const [prefix = "", named, leading] = STATUS_PREFIX.exec(raw) ?? [];
  const status = named ?? leading ?? /"code":\s*(\d{3})\b/.exec(raw)?.[1];
  const words = unwrap(raw.slice(prefix.length))
    .trim()
    .replace(/^([\w ]+)\.: /, "$1: ")
    .replace(/^terminated\b/, "the connection broke during the reply")
    .replace("status code (no body)", "the server gave no reason");
  const message = status && !words.startsWith(status) ? `${status}: ${words}` : words;
  const hint = isContextOverflow(reply)
    ? "send less, /compact the conversation, or choose a model with a larger context"
    : HINTS.find(([pattern]) => pattern.test(message))?.[1](reply.provider);
  return { message, hint };
}
