import { existsSync } from "node:fs";
import { posix } from "node:path";
import type { Diagnostic } from "../../base/diagnostics.ts";
import { type Failure, forEachPackage, withSession } from "../session.ts";
import { isStored } from "../source.ts";
import { lockedFor, readState } from "../state.ts";
import { distrustContent } from "../store/content.ts";
import { type Damage, findDamage } from "../store/damage.ts";
import { treeOf } from "../store/paths.ts";
import { replaceTree } from "../store/tree.ts";
import type { PackageContext, Scope, ScopeName } from "../types.ts";
import { refuseUntrustedScripts } from "./prepare.ts";
import { disagreements, ownDeclarations } from "./sync.ts";

export interface VerifiedPackage {
  source: string;
  scope: ScopeName;
  state: "ok" | "missing" | "damaged" | "repaired";
  /** Paths are from the package's root. */
  damage: Damage[];
}

export interface Verification {
  packages: VerifiedPackage[];
  /** Where a lock does not say what its settings say. `pi install` mends those. */
  disagreements: string[];
  warnings: Diagnostic[];
  failures: Failure[];
}

/** Compares every stored file of the scopes' packages with the lock. With `fix`, what differs is made again. */
export function verifyPackages(context: PackageContext, scopes: Scope[], { fix = false } = {}): Promise<Verification> {
  const states = scopes.map((scope) => readState(scope));
  const targets = states.flatMap((state) =>
    ownDeclarations(state).flatMap((declaration) => {
      const [parsed, locked] = [declaration.parsed, lockedFor(state, declaration)];
      if (!locked || !isStored(parsed)) return [];
      return {
        ...declaration,
        scope: state.scope.name,
        parsed,
        locked,
        tree: treeOf(context.agentDir, parsed, locked),
      };
    }),
  );
  return withSession(context, async (session) => {
    const checked = await forEachPackage(targets, async (target) => {
      const isMissing = !existsSync(target.tree.dir);
      const damage = isMissing ? [] : await findDamage(session, target.parsed, target.tree);
      const state: VerifiedPackage["state"] = isMissing ? "missing" : damage.length > 0 ? "damaged" : "ok";
      return { ...target, damage, state };
    });
    const broken = fix ? checked.results.filter(({ state }) => state !== "ok") : [];
    // An edited file is the same file in the unpacked copy that it is linked from, so that cannot be the source.
    for (const { tree, damage } of broken) {
      if (damage.length > 0) for (const { artifact } of tree.placements) distrustContent(context.agentDir, artifact);
    }
    const repairs = await forEachPackage(broken, async (target) => {
      const { parsed, tree, damage, locked } = target;
      refuseUntrustedScripts(session, target, locked);
      await session.once(`repair ${tree.id}`, () => replaceTree(session, parsed, tree, damage));
      return target;
    });
    const packages = checked.results.map((target): VerifiedPackage => {
      const { source, scope, state, tree } = target;
      const damage = target.damage.map(({ path, problem }) => ({ path: posix.relative(tree.home, path), problem }));
      return { source, scope, state: repairs.results.includes(target) ? "repaired" : state, damage };
    });
    const failures = [...checked.failures, ...repairs.failures];
    return { packages, disagreements: states.flatMap(disagreements), warnings: session.warnings, failures };
  });
}
