import type { ResourceKind } from "../../base/settings/types.ts";
import { CAPABILITIES, type Capability, REGISTRATIONS, type Reading } from "./types.ts";

export const READING_CAVEAT =
  "A reading of the source, not a guarantee: code can hide what it does, and dependencies are not read.";

const CAPABILITY_LABELS: Record<Capability, string> = {
  processes: "processes",
  network: "network",
  files: "files",
  environment: "environment",
  generatedCode: "generated code",
};

/** `skill` for `skills`. */
export function singular(kind: ResourceKind): string {
  return kind.slice(0, -1);
}

/** A reading as labelled lines, for the terminal and the gallery alike. */
export function describeReading(reading: Reading): [label: string, text: string][] {
  const lines: [string, string][] = [
    ...REGISTRATIONS.map((kind): [string, string] => [kind, reading[kind].join(", ")]),
    ...CAPABILITIES.map((use): [string, string] => [
      CAPABILITY_LABELS[use],
      reading.uses[use].join(", ") || "none seen",
    ]),
    ["Pier lacks", reading.unsupported.join(", ")],
    ["not readable", reading.unread.join(", ")],
  ];
  return lines.filter(([, text]) => text);
}

/** The command that installs `source`, safe to paste into a POSIX shell. */
export function installCommand(source: string): string {
  return `pi install ${/^[\w@:./+=-]+$/.test(source) ? source : `'${source.replaceAll("'", "'\\''")}'`}`;
}
