import { type ChatModel, modelReference } from "./provider-config.ts";
import { isThinkingLevel, type ThinkingLevel } from "./thinking.ts";

const DATED = /-\d{4}-?\d{2}-?\d{2}$/;

/** Splits a valid `:level` from the end. An id may have a colon of its own, so try the whole text first. */
export function splitThinkingLevel(text: string): { name: string; thinkingLevel?: ThinkingLevel } {
  const colon = text.lastIndexOf(":");
  const suffix = text.slice(colon + 1);
  return colon > 0 && isThinkingLevel(suffix) ? { name: text.slice(0, colon), thinkingLevel: suffix } : { name: text };
}

/** Orders ids as versions, so that `v10` follows `v9`. ICU would do it, and takes longer to load than Pier. */
export function compareIds(a: string, b: string): number {
  const [left = "", right = ""] = [a, b].map((id) => id.replace(/\d+/g, (digits) => digits.padStart(12, "0")));
  return Number(left > right) - Number(left < right);
}

/** The lowest rank first, then an alias before a dated snapshot, then the latest version, then its plainest variant. */
function byPreference(a: ChatModel, b: ChatModel): number {
  const isVariantOf = (model: ChatModel, other: ChatModel): boolean =>
    model.id.startsWith(other.id) && /^[-:][a-z]/i.test(model.id.slice(other.id.length));
  return (
    (a.rank ?? 0) - (b.rank ?? 0) ||
    Number(DATED.test(a.id)) - Number(DATED.test(b.id)) ||
    Number(isVariantOf(a, b)) - Number(isVariantOf(b, a)) ||
    compareIds(b.id, a.id)
  );
}

export function pickBest(models: readonly ChatModel[]): ChatModel | undefined {
  return models.reduce<ChatModel | undefined>(
    (best, model) => (best && byPreference(best, model) <= 0 ? best : model),
    undefined,
  );
}

/** The models whose `provider/id`, or else whose id, is `text`, in any case. */
export function matchExactly(text: string, models: readonly ChatModel[]): ChatModel[] {
  const wanted = text.trim().toLowerCase();
  const qualified = models.filter((model) => modelReference(model).toLowerCase() === wanted);
  return qualified.length > 0 ? qualified : models.filter((model) => model.id.toLowerCase() === wanted);
}

/** The best model whose id or name contains `text`, once for each provider that has it. */
function matchLoosely(text: string, models: readonly ChatModel[]): ChatModel[] {
  const wanted = text.trim().toLowerCase();
  const contains = (name: string): boolean => wanted !== "" && name.toLowerCase().includes(wanted);
  const best = pickBest(models.filter((model) => contains(model.id) || contains(model.name)));
  return models.filter((model) => model.id === best?.id && (model.rank ?? 0) === (best.rank ?? 0));
}

export interface Match {
  models: ChatModel[];
  thinkingLevel?: ThinkingLevel;
}

/** What `name[:level]` stands for among `models`. Several results are one model offered by several providers. */
export function matchModels(text: string, models: readonly ChatModel[]): Match | undefined {
  const { name, thinkingLevel } = splitThinkingLevel(text);
  for (const match of [matchExactly, matchLoosely]) {
    const whole = match(text, models);
    if (whole.length > 0) return { models: whole };
    const stem = thinkingLevel ? match(name, models) : [];
    if (stem.length > 0) return { models: stem, thinkingLevel };
  }
  return undefined;
}

/** Takes a leading `provider/` off `text`, if it names one of `providers`. */
export function splitProvider(text: string, providers: readonly string[]): { provider?: string; rest: string } {
  const provider = providers.find((id) => text.toLowerCase().startsWith(`${id.toLowerCase()}/`));
  return { provider, rest: provider ? text.slice(provider.length + 1) : text };
}

export function findExactModelReferenceMatch(text: string, models: readonly ChatModel[]): ChatModel | undefined {
  const matches = matchExactly(text, models);
  return matches.length === 1 ? matches[0] : undefined;
}
