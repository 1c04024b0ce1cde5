import { simple } from "acorn-walk";
import type { Diagnostic } from "../../base/diagnostics.ts";
import { checkEventName, UNSUPPORTED_EVENTS } from "../../core/extensions/known-events.ts";
import { nameOf } from "../reading/syntax.ts";
import { lineOf, type Script } from "./scripts.ts";
import { error, type Finding, warning } from "./subject.ts";

/** An event that an extension subscribed to while it loaded. */
export interface Subscription {
  event: string;
  path: string;
}

/** The names under which a file holds the API: those typed as it, and its default export's parameter. */
const API_NAME = /\b(\w+)\s{0,9}:\s{0,9}ExtensionAPI\b|\bexport default (?:async )?(?:function ?\w* ?)?\((\w+)/g;

function subscriptionsIn({ text, program }: Script, known: Set<string>): string[] {
  const apiNames = new Set(["pi", ...[...text.matchAll(API_NAME)].map(([, typed, parameter]) => typed ?? parameter)]);
  const events: string[] = [];
  simple(program, {
    CallExpression({ callee, arguments: [first] }) {
      const event = first?.type === "Literal" && nameOf(first);
      if (!event || callee.type !== "MemberExpression" || nameOf(callee) !== "on") return;
      if (apiNames.has(nameOf(callee.object) ?? "") || known.has(event)) events.push(event);
    },
  });
  return events;
}

/** The source gives the line, and shows late subscriptions. The trial shows those whose name is computed. */
export function* checkEvents(scripts: Script[], tried: Subscription[]): Generator<Finding> {
  const places = new Map<string, Pick<Diagnostic, "path" | "line">>(tried.map(({ event, path }) => [event, { path }]));
  const known = new Set(places.keys());
  for (const script of scripts) {
    for (const event of subscriptionsIn(script, known)) {
      if (!checkEventName(event) || places.get(event)?.line) continue;
      places.set(event, { path: script.path, line: lineOf(script, `"${event}"`, `'${event}'`) });
    }
  }
  for (const [event, place] of places) {
    const { message, hint = "the handler runs only in Pi" } = checkEventName(event) ?? {};
    // A name that resembles no event may belong to another host or a later release. A near miss is a typo.
    const isTypo = hint.startsWith("did you mean") && !UNSUPPORTED_EVENTS.includes(event);
    if (message) yield (isTypo ? error : warning)("event", place, message, hint);
  }
}
