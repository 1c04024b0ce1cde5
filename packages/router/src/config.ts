import type { Api, Model } from "@earendil-works/pi-ai";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { readPackageConfig } from "pier-agent";
import { Type } from "typebox";

type ThinkingLevel = ReturnType<ExtensionAPI["getThinkingLevel"]>;

export interface Choice {
  model: Model<Api>;
  thinkingLevel?: ThinkingLevel;
}

/** A model as the configuration names it. It is looked up when needed, because a provider may come and go. */
export interface Route {
  name: string;
  /** The error to show, with the file and line, when the model cannot be used. */
  fault(problem: string): Error;
}

export interface Config {
  plan?: Route;
  summary?: Route;
  fallback: Route[];
}

const THINKING_SUFFIX = /:(off|minimal|low|medium|high|xhigh|max)$/;

const Schema = Type.Object(
  {
    plan: Type.Optional(Type.String()),
    summary: Type.Optional(Type.String()),
    fallback: Type.Optional(Type.Array(Type.String())),
  },
  { additionalProperties: false },
);

const withoutLevel = (name: string): string => name.replace(THINKING_SUFFIX, "");

export const nameOf = ({ provider, id }: Model<Api>): string => `${provider}/${id}`;

export function routesOf({ plan, summary, fallback }: Config): Route[] {
  return [plan ?? [], summary ?? [], fallback].flat();
}

/** A project may choose among the models that the user named, but cannot send the conversation anywhere new. */
export function readConfig(ctx: ExtensionContext): Config {
  let config: Config = { fallback: [] };
  let allowed: string[] = [];
  for (const { scope, value, errorAt } of readPackageConfig("router", Schema, ctx)) {
    const route = (name: string, ...keys: (string | number)[]): Route => {
      if (!/^[^/\s]+\/\S/.test(name)) throw errorAt(keys, "must be written as provider/model");
      if (scope === "project" && !allowed.includes(withoutLevel(name))) {
        throw errorAt(keys, `names ${name}, which your own router.yaml does not`, "add it there, or remove it here");
      }
      return { name, fault: (problem) => errorAt(keys, `names ${name}, ${problem}`) };
    };
    config = {
      plan: value.plan === undefined ? config.plan : route(value.plan, "plan"),
      summary: value.summary === undefined ? config.summary : route(value.summary, "summary"),
      fallback: value.fallback?.map((name, index) => route(name, "fallback", index)) ?? config.fallback,
    };
    if (scope === "user") allowed = routesOf(config).map(({ name }) => withoutLevel(name));
  }
  return config;
}

export function lookUp({ name, fault }: Route, { modelRegistry }: ExtensionContext): Choice | Error {
  const [provider = "", ...rest] = name.split("/");
  const id = rest.join("/");
  const exact = modelRegistry.find(provider, id);
  const model = exact ?? modelRegistry.find(provider, withoutLevel(id));
  if (!model) return fault("which is not listed; see `pi --list-models`");
  if (!modelRegistry.hasConfiguredAuth(model))
    return fault(`which has no credentials; run \`pi auth login ${provider}\``);
  return { model, thinkingLevel: exact ? undefined : (THINKING_SUFFIX.exec(id)?.[1] as ThinkingLevel) };
}

/** `lookUp` for a role that can be done without: the user is told, and the work goes on. */
export function tryRoute(route: Route | undefined, ctx: ExtensionContext): Choice | undefined {
  const found = route && lookUp(route, ctx);
  if (!(found instanceof Error)) return found;
  ctx.ui.notify(`router: ${found.message}`, "warning");
  return undefined;
}
