import { plainLine } from "../../base/plain-text.ts";
import type { Place } from "../../loader/discover/top-level.ts";
import { loaderCallbacks } from "../../loader/package-callbacks.ts";
import { isProjectTrusted } from "../../loader/trust/status.ts";
import type { PackageContext } from "../../registry/types.ts";
import { canAsk } from "../output.ts";
import { currentPlace, type ScopeOptions } from "./scopes.ts";

const CLEAR_LINE = "\r\x1b[K";

export interface ContextOptions
  extends Pick<ScopeOptions, "approve">,
    Pick<PackageContext, "onProgress" | "interactive"> {
  place?: Place;
}

/** What package operations need, for any front end. */
export function packageContext({ place = currentPlace(), approve, ...hooks }: ContextOptions = {}): PackageContext {
  const isTrusted = (): boolean => isProjectTrusted({ ...place, override: approve });
  return { ...place, ...hooks, ...loaderCallbacks(place), isProjectTrusted: isTrusted };
}

/** Runs a command's operation. On a terminal its progress shows on one line, which is gone afterwards. */
export async function runOperation<T>(
  { approve }: ScopeOptions,
  operation: (context: PackageContext) => Promise<T>,
): Promise<T> {
  const { stderr } = process;
  if (!stderr.isTTY || process.env.TERM === "dumb") return operation(packageContext({ approve }));
  let isOver = false;
  const onProgress = (message: string): void => {
    if (!isOver) stderr.write(`${CLEAR_LINE}${plainLine(message).slice(0, (stderr.columns || 80) - 3)}… `);
  };
  try {
    return await operation(packageContext({ approve, onProgress, interactive: canAsk() }));
  } finally {
    isOver = true;
    stderr.write(CLEAR_LINE);
  }
}
