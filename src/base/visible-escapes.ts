/**
 * For a command that someone is about to judge. `plainText` drops a whole escape sequence, and with it whatever
 * was hidden inside, which a shell would still run.
 */
export function withVisibleEscapes(command: string): string {
  return command.replaceAll("\x1b", "␛");
}
