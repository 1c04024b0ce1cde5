import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { locatePackages } from "../../src/registry/locate.ts";
import { installPackages } from "../../src/registry/operations/install.ts";
import { pruneStore } from "../../src/registry/operations/prune.ts";
import { removePackages } from "../../src/registry/operations/remove.ts";
import { rollBack } from "../../src/registry/operations/rollback.ts";
import { setEnabled } from "../../src/registry/operations/switch.ts";
import { syncScope } from "../../src/registry/operations/sync.ts";
import { updatePackages } from "../../src/registry/operations/update.ts";
import { verifyPackages } from "../../src/registry/operations/verify.ts";
import { userScope } from "../../src/registry/scope.ts";
import { readState } from "../../src/registry/state.ts";
import { registry } from "../support/registry.ts";

const NAMES = ["a", "b", "c"];
const KINDS = [
  "install",
  "install",
  "pin",
  "remove",
  "publish",
  "publish",
  "update",
  "rollback",
  "rollback",
  "disable",
  "enable",
  "prune",
  "sync",
];
const steps = fc.array(fc.tuple(fc.constantFrom(...KINDS), fc.constantFrom(...NAMES)), {
  minLength: 15,
  maxLength: 25,
});

type Model = Record<string, { version: string; pinned: boolean }>;

// The operations are called as the commands call them, but in this process, which allows hundreds of steps.
test("after any sequence of operations, settings, lock and store agree with each other and with a simple model", async () => {
  const npm = await registry();
  const home = mkdtempSync(join(tmpdir(), "pier-test-"));
  vi.stubEnv("npm_config_registry", npm.url).stubEnv("npm_config_userconfig", join(home, "npmrc"));
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(home, { recursive: true });
  });
  npm.publish({ name: "shared", version: "1.0.0" });
  const latest: Record<string, string> = {};
  let releases = 0;
  const publish = (name: string) => {
    latest[name] = `1.${releases++}.0`;
    npm.publish({ name, version: latest[name], dependencies: { shared: "1" } });
  };
  NAMES.forEach(publish);

  const run = async (sequence: [string, string][]) => {
    const agentDir = mkdtempSync(join(home, "agent-"));
    const [context, scope] = [{ agentDir }, userScope(agentDir)];
    let model: Model = {};
    const undo: Model[] = [];
    const become = (next: Model) => {
      if (JSON.stringify(next) !== JSON.stringify(model)) undo.push(model);
      model = next;
    };
    for (const [kind, name] of sequence) {
      const declared = readState(scope).declared.get(`npm:${name}`);
      if (kind === "publish") publish(name);
      if (kind === "prune") await pruneStore(context, [], { all: name === "a" });
      if (kind === "sync") await syncScope(context, scope);
      if ((kind === "enable" || kind === "disable") && declared)
        await setEnabled(context, scope, declared, kind === "enable");
      if (kind === "install" || kind === "pin") {
        const pinned = kind === "pin";
        await installPackages(context, scope, [pinned ? `npm:${name}@${latest[name]}` : `npm:${name}`]);
        if (pinned || model[name]?.pinned !== false) become({ ...model, [name]: { version: latest[name], pinned } });
      }
      if (kind === "update") {
        expect((await updatePackages(context, [scope])).failures).toEqual([]);
        become(
          Object.fromEntries(
            Object.entries(model).map(([key, held]) => [key, held.pinned ? held : { ...held, version: latest[key] }]),
          ),
        );
      }
      if (kind === "remove") {
        const outcome = await removePackages(context, scope, [name]).catch((error) => error);
        expect(outcome.code).toBe(declared ? undefined : "NOT_INSTALLED");
        become(Object.fromEntries(Object.entries(model).filter(([key]) => key !== name)));
      }
      if (kind === "rollback") {
        const outcome = await rollBack(context, [scope]).catch((error) => error);
        expect(outcome.code).toBe(undo.length > 0 ? undefined : "NOTHING_TO_ROLL_BACK");
        model = undo.pop() ?? model;
      }
      const { packages } = locatePackages(agentDir, { user: readState(scope).entries });
      expect(packages.map((item) => [item.name, item.version])).toEqual(
        Object.entries(model).map(([key, { version }]) => [key, version]),
      );
      const verified = await verifyPackages(context, [scope]);
      expect([
        verified.disagreements,
        verified.failures,
        verified.packages.filter(({ state }) => state !== "ok"),
      ]).toEqual([[], [], []]);
    }
  };
  await fc.assert(fc.asyncProperty(steps, run), { seed: 7, numRuns: 15 });
});
