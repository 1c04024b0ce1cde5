/* The rows that need the npm registry. They run no package's code. */
import { lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { machine } from "../machine.ts";
import type { Row } from "../row.ts";

const SMALL = "npm:pi-aliases";
const LARGE = "npm:pi-mcp-adapter";

function coldInstall(size: string, source: string): Row {
  return {
    title: `Install with empty caches, ${size} (${source})`,
    ratio: 2,
    runs: 7,
    warmUps: 1,
    prepare: (setup, host) => async (index) =>
      (await machine(setup, host, `${size}-${index}`).run(["install", source])).ms,
  };
}

function sizeInBytes(dir: string): number {
  return readdirSync(dir, { recursive: true, encoding: "utf8" })
    .map((file) => lstatSync(join(dir, file)))
    .reduce((total, stats) => total + stats.blocks * 512, 0);
}

export const INSTALL_ROWS: Row[] = [
  coldInstall("small", SMALL),
  coldInstall("large", LARGE),
  {
    title: `Install again after a removal (${LARGE})`,
    ratio: 10,
    runs: 7,
    prepare(setup, host) {
      const box = machine(setup, host, "again");
      return async () => {
        const { ms } = await box.run(["install", LARGE]);
        await box.run(["remove", LARGE]);
        return ms;
      };
    },
  },
  {
    title: "Installed size on disk, after use",
    unit: "MB",
    ratio: 3,
    runs: 1,
    warmUps: 0,
    prepare: (_, host) => async () => sizeInBytes(host.modulesDir) / 1e6,
  },
];
