/* This package also runs in Pi, which has no `redactSecrets` to lend it. */

export const CREDENTIAL_NAME = /(auth(orization)?|cookie|key|token|secret|passw(or)?d|credentials?)$/i;

const MASK = "[redacted]";
/** A shorter value is a placeholder such as "none", and hiding it would hide the word everywhere. */
const MIN_SECRET_LENGTH = 8;
const CREDENTIAL_FIELD = /^(authorization|password|secret)$|(api|access|auth)[_-]?(key|token)$/i;

const SHAPES = [
  /(?<=-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)[\s\S]*?(?=-----END |$)/g,
  /(?<=\b(?:Bearer|Basic) )[\w.~+/=-]{16,}/g,
  /(?<=:\/\/)[^\s/:@]*:[^\s/@]+(?=@)/g,
  /(?<=(?:api_?key|secret|token|password|"key|"access|"refresh)\\?"? ?[:=] ?\\?["']?)[\w.~+/=-]{8,}/gi,
  /(?<![\w-])(?:sk-|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|AIza|AKIA|eyJ)[\w.-]{16,}/g,
];

/** Hides, throughout JSON data, the given secrets, those in the environment, and whatever looks like one. */
export function createRedactor(secrets: readonly string[]): <Data>(data: Data) => Data {
  const ambient = Object.entries(process.env).flatMap(([name, value = ""]) =>
    CREDENTIAL_NAME.test(name) ? value : [],
  );
  const known = [...secrets, ...ambient].filter(({ length }) => length >= MIN_SECRET_LENGTH);
  const patterns = [...known.sort((a, b) => b.length - a.length), ...SHAPES];
  function hide(name: string, value: unknown): unknown {
    if (typeof value !== "string") return value;
    if (CREDENTIAL_FIELD.test(name)) return MASK;
    return patterns.reduce<string>((text, pattern) => text.replaceAll(pattern, MASK), value);
  }
  return (data) => JSON.parse(JSON.stringify(data, hide));
}
