import { createHash } from "node:crypto";

export interface TurnOutcome {
  calls: { name: string; arguments: unknown }[];
  results: { content: unknown; isError: boolean }[];
}

/** A turn that is only half a repeat counts for this much less. */
const PARTIAL_WEIGHT = 3;

/**
 * Returns a function that takes each turn and says how many turns in a row have brought nothing new. Any earlier
 * turn of the run counts, so that a cycle of several is caught. A full repeat has the same calls and results. Half
 * a repeat has the same calls with other results (a clock in the output), or other calls that meet the same errors.
 */
export function trackRepetition(): (turn: TurnOutcome) => number {
  const seen = new Set<string>();
  const recurs = (...parts: unknown[]): boolean => {
    const digest = createHash("sha1").update(JSON.stringify(parts)).digest("base64");
    return seen.size === seen.add(digest).size;
  };
  let streak = 0;
  return (turn) => {
    const calls = turn.calls.map((call) => [call.name, call.arguments]);
    const results = turn.results.map(({ content }) => content);
    const sameErrors = results.length > 0 && turn.results.every(({ isError }) => isError) && recurs("errors", results);
    const sameCalls = recurs("calls", calls);
    if (recurs("both", calls, results)) streak += PARTIAL_WEIGHT;
    else streak = sameCalls || sameErrors ? streak + 1 : 0;
    return streak / PARTIAL_WEIGHT;
  };
}
