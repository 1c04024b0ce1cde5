const trustedRoots = new Set<string>();

/**
 * Notes what this process decided about a project. An extension that opens the settings for itself then sees the
 * project's only if the agent does.
 */
export function recordProcessTrust(projectRoot: string, trusted: boolean): void {
  trustedRoots[trusted ? "add" : "delete"](projectRoot);
}

export function isTrustedInProcess(projectRoot: string): boolean {
  return trustedRoots.has(projectRoot);
}
