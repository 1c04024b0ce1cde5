const URL_CREDENTIALS = /(:\/\/)[^\s/]+@/g;

/** Hides the user and password of every URL in `text`. A bare `git@` is a login name, not a secret. */
export function redactUrls(text: string): string {
  return text.replace(URL_CREDENTIALS, (whole, slashes: string) => (whole === "://git@" ? whole : `${slashes}***@`));
}
