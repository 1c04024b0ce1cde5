import { spawn } from "node:child_process";

const OPENERS: Record<string, string[]> = { darwin: ["open"], win32: ["rundll32", "url.dll,FileProtocolHandler"] };

/** A provider names the address, so only a web address is handed to the system, and never through a shell. */
export function openInBrowser(url: string): void {
  if (!/^https?:\/\//i.test(url) || process.env.SSH_CONNECTION) return;
  const [program = "xdg-open", ...args] = OPENERS[process.platform] ?? [];
  // Without a browser, the address on the screen serves.
  spawn(program, [...args, url], { stdio: "ignore", detached: true })
    .on("error", () => {})
    .unref();
}
