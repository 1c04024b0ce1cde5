/** `--offline` works by setting the variable, so that child processes inherit it. */
export function isOffline(): boolean {
  return !["", "0", "false", "no"].includes((process.env.PI_OFFLINE ?? "").toLowerCase());
}
