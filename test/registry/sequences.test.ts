import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { locatePackages } from "../../src/registry/locate.ts";
import { findDeclared } from "../../src/registry/operations/find.ts";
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
import { type Sandbox, sandbox } from "../support/sandbox.ts";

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

/** Carries out a command on one machine, and gives its error's code if it fails. */
type Driver = (box: Sandbox, command: string, argument?: string) => Promise<string | undefined>;

const throughTheCommand: Driver = async (box, command, argument) => {
  const { code, stderr } = await box.run([command, argument ?? []].flat());
  return code === 0 ? undefined : (/\(([A-Z_]+)\)$/m.exec(stderr)?.[1] ?? stderr);
};

/** Calls the operations as the commands call them, which allows hundreds of steps. */
const inThisProcess: Driver = async ({ agentDir }, command, argument) => {
  const [context, scope] = [{ agentDir }, userScope(agentDir)];
  const target = () => findDeclared(context, [readState(scope)], argument as string);
  const operations: Record<string, () => Promise<any>> = {
    install: () => (argument ? installPackages(context, scope, [argument]) : syncScope(context, scope)),
    remove: () => removePackages(context, scope, [argument as string]),
    update: () => updatePackages(context, [scope]),
    rollback: () => rollBack(context, [scope]),
    prune: () => pruneStore(context, [], { all: argument === "--all" }),
    enable: () => setEnabled(context, scope, target(), true),
    disable: () => setEnabled(context, scope, target(), false),
  };
  try {
    return (await operations[command]())?.failures?.[0]?.error.code;
  } catch (error: any) {
    return error.code ?? error.stack;
  }
};

test.each([
  ["in this process", inThisProcess, 15],
  ["through the command", throughTheCommand, 2],
])(
  "after any sequence of operations %s, settings, lock and store agree with a simple model",
  async (_, drive, numRuns) => {
    const npm = await registry();
    vi.stubEnv("npm_config_registry", npm.url).stubEnv("npm_config_userconfig", join(sandbox().home, "npmrc"));
    onTestFinished(() => void vi.unstubAllEnvs());
    npm.publish({ name: "shared", version: "1.0.0" });
    const latest: Record<string, string> = {};
    let releases = 0;
    const publish = (name: string) => {
      latest[name] = `1.${releases++}.0`;
      npm.publish({ name, version: latest[name], dependencies: { shared: "1" } });
    };
    NAMES.forEach(publish);

    const run = async (sequence: [string, string][]) => {
      const box = sandbox(npm.env);
      const { agentDir } = box;
      const scope = userScope(agentDir);
      const perform = async (command: string, argument?: string, error?: string) =>
        expect(await drive(box, command, argument), `${command} ${argument}`).toBe(error);
      let model: Model = {};
      const undo: Model[] = [];
      const become = (next: Model) => {
        if (JSON.stringify(next) !== JSON.stringify(model)) undo.push(model);
        model = next;
      };
      for (const [kind, name] of sequence) {
        const ifAbsent = name in model ? undefined : "NOT_INSTALLED";
        if (kind === "publish") publish(name);
        if (kind === "prune") await perform("prune", name === "a" ? "--all" : undefined);
        if (kind === "sync") await perform("install");
        if (kind === "enable" || kind === "disable") await perform(kind, name, ifAbsent);
        if (kind === "install" || kind === "pin") {
          const pinned = kind === "pin";
          await perform("install", pinned ? `npm:${name}@${latest[name]}` : `npm:${name}`);
          if (pinned || model[name]?.pinned !== false) become({ ...model, [name]: { version: latest[name], pinned } });
        }
        if (kind === "update") {
          await perform("update");
          become(
            Object.fromEntries(
              Object.entries(model).map(([key, held]) => [key, held.pinned ? held : { ...held, version: latest[key] }]),
            ),
          );
        }
        if (kind === "remove") {
          await perform("remove", name, ifAbsent);
          become(Object.fromEntries(Object.entries(model).filter(([key]) => key !== name)));
        }
        if (kind === "rollback") {
          await perform("rollback", undefined, undo.length > 0 ? undefined : "NOTHING_TO_ROLL_BACK");
          model = undo.pop() ?? model;
        }
        const { packages } = locatePackages(agentDir, { user: readState(scope).entries });
        expect(packages.map((item) => [item.name, item.version])).toEqual(
          Object.entries(model).map(([key, { version }]) => [key, version]),
        );
        const verified = await verifyPackages({ agentDir }, [scope]);
        expect([
          verified.disagreements,
          verified.failures,
          verified.packages.filter(({ state }) => state !== "ok"),
        ]).toEqual([[], [], []]);
      }
    };
    await fc.assert(fc.asyncProperty(steps, run), { seed: 7, numRuns });
  },
);
