import { spawnSync } from "node:child_process";
import type { TestContext } from "vitest";

const PROBE = "--ro-bind / / --dev /dev --proc /proc --unshare-pid --unshare-ipc --unshare-net true".split(" ");

/** Containers and Ubuntu's AppArmor can leave bubblewrap installed and unable to make its namespaces. */
export function requireBubblewrap({ skip }: TestContext) {
  const { status, stderr } = spawnSync("bwrap", PROBE, { encoding: "utf8" });
  skip(status !== 0, `bubblewrap cannot start: ${stderr?.trim() ?? "it is not installed"}`);
}
