/** The command line that opens a file for editing, where no setting names one. */
export function defaultEditorCommand(): string {
  return process.env.VISUAL || process.env.EDITOR || (process.platform === "win32" ? "notepad" : "nano");
}
