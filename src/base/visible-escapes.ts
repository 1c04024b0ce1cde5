/**
 * For a command that someone is about to judge. `plainText` drops a whole escape sequence, and with it whatever
 * was hidden inside, which a shell would still run.
 */
export function withVisibleEscapes(command: string): string {
  return command.replaceAll("\x1b", "␛");
}

const INVISIBLE = /[^\P{C}\n\t]|[\p{Default_Ignorable_Code_Point}\p{Zl}\p{Zp}]/gu;

/** For content that someone is about to approve: each character that a terminal would hide or obey is spelled out. */
export function visibleText(text: string): string {
  return text.replace(INVISIBLE, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
}
