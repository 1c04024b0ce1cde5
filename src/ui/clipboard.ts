import { PierError } from "../base/errors.ts";

type CommandLine = [program: string, ...args: string[]];

const TIME_LIMIT_MS = 3_000;
/** Terminals drop longer clipboard requests without a word. */
const MAX_TERMINAL_BYTES = 74_000;

function copyCommands(): CommandLine[] {
  const { WAYLAND_DISPLAY, DISPLAY, TERMUX_VERSION, WSL_DISTRO_NAME } = process.env;
  if (process.platform === "darwin") return [["pbcopy"]];
  const commands: CommandLine[] = [];
  if (process.platform === "win32" || WSL_DISTRO_NAME) {
    const script = "[Console]::InputEncoding = [Text.Encoding]::UTF8; Set-Clipboard ([Console]::In.ReadToEnd())";
    commands.push(["powershell.exe", "-NoProfile", "-Command", script]);
  }
  if (TERMUX_VERSION) commands.push(["termux-clipboard-set"]);
  if (WAYLAND_DISPLAY) commands.push(["wl-copy"]);
  if (DISPLAY) commands.push(["xclip", "-selection", "clipboard"], ["xsel", "--clipboard", "--input"]);
  return commands;
}

/** Output is not piped: on Linux these programs leave a child behind that holds the selection, and the pipe. */
function feed([program, ...args]: CommandLine, text: string): Promise<boolean> {
  const { spawn } = process.getBuiltinModule("node:child_process");
  return new Promise((resolve) => {
    const child = spawn(program, args, {
      stdio: ["pipe", "ignore", "ignore"],
      signal: AbortSignal.timeout(TIME_LIMIT_MS),
    });
    child.on("error", () => resolve(false)).on("exit", (code) => resolve(code === 0));
    child.stdin.on("error", () => resolve(false)).end(text);
  });
}

/** OSC 52, which reaches the user's own machine over SSH. */
function askTerminal(text: string): boolean {
  if (!process.stdout.isTTY || Buffer.byteLength(text) > MAX_TERMINAL_BYTES) return false;
  process.stdout.write(`\x1b]52;c;${Buffer.from(text).toString("base64")}\x07`);
  return true;
}

export async function copyToClipboard(text: string): Promise<void> {
  if (process.env.SSH_CONNECTION && askTerminal(text)) return;
  for (const command of copyCommands()) if (await feed(command, text)) return;
  if (askTerminal(text)) return;
  throw new PierError("NO_CLIPBOARD", "the clipboard cannot be reached", {
    hint: "on Linux, install wl-clipboard or xclip",
  });
}
