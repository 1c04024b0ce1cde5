const PI_PACKAGE = /^@(?:earendil-works|mariozechner)\/(pi-(?:coding-agent|agent-core|ai|tui))(?=\/|$)/;
const TYPEBOX = /^(?:@sinclair\/)?typebox(?=\/|$)/;
const PIER = /^pier-agent(?=\/|$)/;

/** One name for all spellings of a module that the host supplies, such as `pi-ai/compat`. Otherwise undefined. */
export function hostModuleName(specifier: string): string | undefined {
  if (PI_PACKAGE.test(specifier)) return specifier.replace(PI_PACKAGE, "$1");
  if (TYPEBOX.test(specifier)) return specifier.replace(TYPEBOX, "typebox");
  if (PIER.test(specifier)) return specifier.replace(PIER, "pi-coding-agent");
  return undefined;
}

/** Where the stand-in for a host module lies, below the folder of host packages. */
export function hostFileName(name: string): string {
  const file = `${name.includes("/") ? name : `${name}/index`}.js`;
  return name.startsWith("pi-") ? `@earendil-works/${file}` : file;
}

export function isHostSpecifier(specifier: string): boolean {
  return hostModuleName(specifier) !== undefined;
}
