type Json = Record<string, unknown>;

export interface SentRequest {
  model: string;
  startedAt: number;
  request: unknown;
}

/** A request's parts, in the order in which providers cache them. */
interface Prompt {
  tools: Map<string, string>;
  system: string;
  messages: Json[];
  settings: Json;
}

const EXCERPT_LENGTH = 40;
/** The shortest time for which the large providers keep a prompt. */
const CACHE_LIFETIME_MINUTES = 5;

export const isRecord = (value: unknown): value is Json =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const listOf = (value: unknown): Json[] => (Array.isArray(value) ? value.filter(isRecord) : []);

/** Cache markers move with every request and are no part of the prompt. Adding one also turns a text into a block. */
function canonical(value: unknown): string {
  const tidy = (key: string, field: unknown): unknown => {
    if (key === "cache_control") return undefined;
    if (!Array.isArray(field)) return field;
    const blocks = field.filter((block) => !block?.cachePoint);
    return blocks.length === 1 && typeof blocks[0]?.text === "string" ? blocks[0].text : blocks;
  };
  return JSON.stringify(value, tidy) ?? "";
}

/** The declarations in a request's `tools`, which Google groups one level down. */
export function listTools(tools: unknown): Json[] {
  return listOf(tools).flatMap((tool) => listOf(tool.functionDeclarations ?? [tool]));
}

function nameOf(tool: Json): string {
  const declaration = [tool.function, tool.toolSpec, tool].find(isRecord);
  return String(declaration?.name ?? tool.type);
}

function readPrompt(request: unknown): Prompt {
  const { config, toolConfig, ...top } = isRecord(request) ? request : ({} as Json);
  const flat: Json = { ...top, ...(config as Json), ...(toolConfig as Json) };
  const { model: _, tools, system, instructions, systemInstruction, messages, input, contents, ...settings } = flat;
  const conversation = listOf(messages ?? input ?? contents);
  const opening = ["system", "developer"].includes(String(conversation[0]?.role)) ? conversation.shift() : undefined;
  return {
    tools: new Map(listTools(tools).map((tool) => [nameOf(tool), canonical(tool)])),
    system: canonical(system ?? instructions ?? systemInstruction ?? opening?.content),
    messages: conversation,
    settings,
  };
}

function firstDifference(before: string, after: string): string {
  let at = 0;
  while (at < before.length && before[at] === after[at]) at++;
  const start = Math.max(0, at - EXCERPT_LENGTH / 2);
  const excerpt = (text: string): string =>
    `${start > 0 ? "…" : ""}${text.slice(start, at + EXCERPT_LENGTH)}${at + EXCERPT_LENGTH < text.length ? "…" : ""}`;
  return `${excerpt(before) || "(none)"} → ${excerpt(after) || "(none)"}`;
}

function toolChanges(before: Prompt["tools"], after: Prompt["tools"]): string[] {
  const [old, names] = [[...before.keys()], [...after.keys()]];
  const groups = {
    added: names.filter((name) => !before.has(name)),
    removed: old.filter((name) => !after.has(name)),
    redefined: names.filter((name) => before.has(name) && before.get(name) !== after.get(name)),
  };
  const lines = Object.entries(groups).flatMap(([verb, list]) =>
    list.length ? `tools ${verb}: ${list.join(", ")}` : [],
  );
  return lines.length === 0 && old.join() !== names.join() ? ["tools reordered"] : lines;
}

function historyChanges(before: Json[], after: Json[]): string[] {
  const at = before.findIndex((message, index) => canonical(message) !== canonical(after[index]));
  if (at === -1) return [];
  const which = `message ${at + 1} of ${before.length} (${before[at]?.role ?? before[at]?.type})`;
  if (at >= after.length) return [`${which} and all after it were removed`];
  return [`${which} changed: ${firstDifference(canonical(before[at]), canonical(after[at]))}`];
}

/** What differs from the previous request, with the causes of a cache miss first. */
export function describeChanges(previous: SentRequest | undefined, current: SentRequest): string[] {
  if (!current.request) return ["the provider did not show its request"];
  if (!previous?.request) return ["this is the first request seen"];
  const [before, after] = [readPrompt(previous.request), readPrompt(current.request)];
  const breaks = [
    ...(previous.model === current.model ? [] : [`model changed: ${previous.model} → ${current.model}`]),
    ...toolChanges(before.tools, after.tools),
    ...(before.system === after.system
      ? []
      : [`system prompt changed: ${firstDifference(before.system, after.system)}`]),
    ...historyChanges(before.messages, after.messages),
  ];
  const added = after.messages.length - before.messages.length;
  const growth = `${added} ${added === 1 ? "message" : "messages"} added after an unchanged prefix`;
  const settings = Object.keys({ ...before.settings, ...after.settings }).flatMap((name) => {
    const [was, is] = [canonical(before.settings[name]), canonical(after.settings[name])];
    return was === is ? [] : `${name} changed: ${firstDifference(was, is)}`;
  });
  const minutes = Math.floor((current.startedAt - previous.startedAt) / 60_000);
  const idle = minutes >= CACHE_LIFETIME_MINUTES ? [`${minutes} minutes passed, so the cache may have expired`] : [];
  return [...(breaks.length > 0 ? breaks : [growth]), ...settings, ...idle];
}
