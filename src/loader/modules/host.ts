import { join, relative } from "node:path";
import { loadEntry } from "../../base/bundle.ts";
import { getPackageDir } from "../../base/paths.ts";
import { hostFileName, hostModuleName } from "./host-names.ts";
import { createNamespace, defineExport, type Namespace, viewAsNamespace } from "./namespace.ts";

/**
 * Written by `scripts/build/host-entries.ts`. A module is either one chunk, or a table that says for each export
 * which chunk holds it and under what name, so that using one member does not load the rest.
 */
export type HostTable = Record<string, string | Record<string, [chunk: string, name: string]>>;

const namespaces = new Map<string, Namespace>();

function buildNamespace(entry: HostTable[string]): Namespace {
  if (typeof entry === "string") return viewAsNamespace(() => loadEntry(entry), true);
  const namespace = createNamespace();
  for (const [name, [chunk, member]] of Object.entries(entry)) {
    let exports: Namespace | undefined;
    defineExport(namespace, name, () => {
      exports ??= loadEntry<Namespace>(chunk);
      return exports[member];
    });
  }
  return "default" in namespace ? namespace : Object.defineProperty(namespace, "default", { value: namespace });
}

/** A module that Pier supplies, by its name in the table. Nothing is loaded until a member is used. */
export function hostNamespace(name: string): Namespace | undefined {
  const known = namespaces.get(name);
  if (known) return known;
  const entry = loadEntry<{ table: HostTable }>("host-table").table[name];
  if (!entry) return undefined;
  const namespace = buildNamespace(entry);
  namespaces.set(name, namespace);
  return namespace;
}

const HOST_PACKAGES_DIR = join(getPackageDir(), "dist", "host", "node_modules");

/** A file that stands in for a host module, for code that resolves one in order to hand it to another process. */
export function hostFile(specifier: string): string | undefined {
  const name = hostModuleName(specifier);
  return name && hostNamespace(name) ? join(HOST_PACKAGES_DIR, hostFileName(name)) : undefined;
}

/** The host module that a file from `hostFile` stands in for. */
export function hostNamespaceOfFile(path: string): Namespace | undefined {
  if (!path.startsWith(HOST_PACKAGES_DIR)) return undefined;
  const specifier = relative(HOST_PACKAGES_DIR, path).replaceAll("\\", "/");
  return hostNamespace(hostModuleName(specifier.replace(/(\/index)?\.js$/, "")) ?? "");
}
