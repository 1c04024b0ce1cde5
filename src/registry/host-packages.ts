const PI_PACKAGE = /^@(earendil-works|mariozechner)\/pi-(coding-agent|agent-core|ai|tui)$/;

/** Whether `name` is a part of Pi, whose versions all move together. */
export function isPiPackage(name: string): boolean {
  return PI_PACKAGE.test(name);
}

/** Whether the host hands this module to extensions, so that a package needs no copy of it. */
export function isHostPackage(name: string): boolean {
  return isPiPackage(name) || ["typebox", "@sinclair/typebox", "pier-agent"].includes(name);
}
