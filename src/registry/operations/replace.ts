import { errorMessage } from "../../base/errors.ts";
import type { LockedPackage } from "../lock/types.ts";
import { type Session, warn } from "../session.ts";
import { isStored } from "../source.ts";
import type { Declaration, PackageState } from "../state.ts";
import { treeOf } from "../store/paths.ts";
import { rescueEdits } from "../store/tree.ts";
import type { ScopeName } from "../types.ts";
import { compareResources, outcomeOf, type Step } from "./outcome.ts";
import { inspectPrevious, preparePackage } from "./prepare.ts";

/** The step from what a scope has for a package to `declaration` at `locked`, which is made ready and checked. */
export async function stepTo(
  session: Session,
  before: PackageState,
  declaration: Declaration,
  locked?: LockedPackage,
  dryRun = false,
): Promise<Step> {
  const { key, entry, parsed, scope } = declaration;
  const change = { key, before, after: { entry, index: before.index, locked } };
  const inspection = await preparePackage(
    session,
    declaration,
    dryRun && locked ? { ...locked, allowScripts: undefined } : locked,
  );
  const outcome = outcomeOf(change, scope as ScopeName);
  if (outcome.action === "installed")
    return { change, outcome: { ...outcome, ...compareResources(undefined, inspection) } };
  if (outcome.action === "unchanged" || !before.locked || !isStored(parsed)) return { change, outcome };

  if (!dryRun) {
    // The edits stay in the old tree either way, so failing to look for them must not block the change.
    await rescueEdits(session, parsed, treeOf(session.agentDir, parsed, before.locked)).catch((error: unknown) =>
      warn(session, `could not check the old copy for your edits: ${errorMessage(error)}`),
    );
  }
  const previous = await inspectPrevious(session, declaration, before.locked);
  return { change, outcome: { ...outcome, ...(previous && compareResources(previous, inspection)) } };
}
