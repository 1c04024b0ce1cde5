/*
 * `npm install --global <git URL>` prepares its temporary clone in global mode too. That replaces the folder being
 * installed, dependencies and all, with a link to the clone, which npm then deletes. This puts a real folder back.
 */
import { cpSync, existsSync, readFileSync, realpathSync, unlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";

const root = dirname(import.meta.dirname);
const { name, packages } = JSON.parse(readFileSync(join(root, "package-lock.json"), "utf8"));
const {
  npm_config_global: isGlobal,
  npm_config_global_prefix: prefix = "",
  _PACOTE_NO_PREPARE_: isInner,
} = process.env;
const destination = join(prefix, process.platform === "win32" ? "" : "lib", "node_modules", name);
const isNpmsClone = isGlobal && !isInner && basename(root).startsWith("git-clone");

if (isNpmsClone && existsSync(destination) && realpathSync(destination) === root) {
  unlinkSync(destination);
  for (const [folder, { dev }] of Object.entries(packages)) {
    if (!folder || dev || !existsSync(join(root, folder))) continue;
    cpSync(join(root, folder), join(destination, folder), { recursive: true });
  }
}
