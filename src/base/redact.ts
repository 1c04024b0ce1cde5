/** The second form is a password with a bare slash in it, which is told from a port by not being a number. */
const URL_CREDENTIALS = /(:\/\/)(?:[^\s/]+|[\w.%~-]+:(?!\d*\/)[^\s@]{1,500})@/g;

/** Hides the user and password of every URL in `text`. A bare `git@` is a login name, not a secret. */
export function redactUrls(text: string): string {
  return text.replace(URL_CREDENTIALS, (whole, slashes: string) => (whole === "://git@" ? whole : `${slashes}***@`));
}

/** For code under review, where a mask must hide no code: only credentials made of plain characters are masked. */
export function redactUrlsInCode(code: string): string {
  return code.replace(/:\/\/(?!git@)[\w.%~:-]{1,500}@/g, "://***@");
}
