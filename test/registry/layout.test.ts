import { posix } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { resolveRelease } from "../../src/registry/resolve/artifact.ts";
import { resolveDependencies } from "../../src/registry/resolve/dependencies.ts";
import { withSession } from "../../src/registry/session.ts";
import { registry } from "../support/registry.ts";
import { sandbox } from "../support/sandbox.ts";

const NAMES = ["a", "b", "c", "d", "e"];
const MAJORS = ["1", "2"];
const ranges = fc.dictionary(fc.constantFrom(...NAMES), fc.constantFrom(...MAJORS), { maxKeys: 3 });
const release = fc.record({ dependencies: ranges, peerDependencies: ranges });
const RELEASES = NAMES.flatMap((name) => MAJORS.map((major) => `${name}@${major}.0.0`));
const graphs = fc.record(Object.fromEntries(["root@1.0.0", ...RELEASES].map((id) => [id, release])));

test("in any graph, Node finds for each dependency the version that was asked for", async () => {
  const [npm, box] = [await registry(), sandbox()];
  vi.stubEnv("npm_config_registry", npm.url).stubEnv("npm_config_userconfig", `${box.home}/npmrc`);
  onTestFinished(() => void vi.unstubAllEnvs());
  const check = fc.asyncProperty(graphs, async (graph) => {
    for (const [id, manifest] of Object.entries(graph)) {
      const [name, version] = id.split("@");
      npm.publish({ name, version, ...manifest });
    }
    const { dependencies = {}, links = {} } = await withSession({ agentDir: box.agentDir }, async (session) =>
      resolveDependencies(session, await resolveRelease(session, "root"), false),
    );
    const lookUp = (folder: string, name: string): string | undefined => {
      const path = posix.join(folder, "node_modules", name);
      const found = dependencies[links[path] ?? path];
      return found?.version ?? (folder === "." ? undefined : lookUp(posix.join(folder, "../.."), name));
    };
    const placed = Object.entries({ ".": { name: "root", version: "1.0.0" }, ...dependencies });
    for (const [folder, { name, version }] of placed) {
      for (const [wanted, major] of Object.entries(graph[`${name}@${version}`].dependencies))
        expect(lookUp(folder, wanted), `${wanted} from ${folder}`).toBe(`${major}.0.0`);
    }
  });
  await fc.assert(check, { seed: 7, numRuns: 80 });
});
