/* Exports of Pi's that Pier itself has no use for. */
import { join } from "node:path";
import { getPackageDir } from "../../base/paths.ts";
import type { ToolResultEvent } from "../../core/extensions/types.ts";

export const getDocsPath = (): string => join(getPackageDir(), "docs");
export const getReadmePath = (): string => join(getPackageDir(), "README.md");
/** The reference packages are Pier's examples. */
export const getExamplesPath = (): string => join(getPackageDir(), "packages");

export const isPowerShellToolResult = ({ toolName }: ToolResultEvent): boolean => toolName === "powershell";
