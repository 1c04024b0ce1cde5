/*
 * The public API: what programs import from `pier-agent`, and extensions from `@earendil-works/pi-coding-agent`.
 * Keep it to re-exports. The build reads them, and loads each member only when it is first used.
 */
export { CONFIG_DIR_NAME, getAgentDir, getPackageDir } from "../base/paths.ts";
export { PI_COMPAT_VERSION as VERSION, PIER_VERSION } from "../base/version.ts";
export type * from "../core/extensions/types.ts";
export * from "./package-config.ts";
