const WIDE = /[^\0-\xff]/g;
const WIDE_OUTSIDE_COMMENT = /^(?![ \t]*(?:\/\/|\/?\*)).*[^\0-\xff]/m;

/**
 * V8 keeps a script's text for as long as it runs, at two bytes a character if a single one lies beyond Latin-1. The
 * compiler writes out characters that bundlers had escaped, so they are escaped again. A source that has such
 * characters in its code is left alone, since they may be in a raw template, where an escape means something else.
 */
export function narrowText(code: string, source: string): string {
  if (WIDE_OUTSIDE_COMMENT.test(source) || /\.raw`[^`]*[^\0-\xff]/.test(source)) return code;
  return code.replace(WIDE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
