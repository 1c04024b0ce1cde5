import { realpathSync } from "node:fs";
import { join } from "node:path";

export const rootDir = join(import.meta.dirname, "..", "..");
export const sourceDir = join(rootDir, "src");
export const distDir = join(rootDir, "dist");
export const librariesDir = realpathSync(join(rootDir, "node_modules"));
