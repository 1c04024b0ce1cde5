import { redactUrls } from "./redact.ts";

const MASK = "[redacted]";
/** A shorter value is too likely to be an ordinary word as well. */
const MIN_AMBIENT_LENGTH = 8;

const SECRET_WORD = "api[_-]?key|access[_-]?key|private[_-]?key|secret(?:[_-]?key)?|token|passw(?:or)?d|passphrase";
const SECRET_NAME = new RegExp(`(?:${SECRET_WORD}|authorization|cookie|credentials?|[_-](?:key|pass|pat))$`, "i");
const VALUE = String.raw`(?:"[^"\n]*"|'[^'\n]*'|[^\s"',;&]+)`;

/** Each keeps its first group, which labels the secret, and hides the rest. */
const SECRET_SHAPES = [
  /(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)[\s\S]*?(?=-----END |$)/g,
  /(\b(?:authorization|cookie)["']? ?[:=] ?["']?)[^\n"']+/gi,
  /(\bBearer )[\w.~+/=-]{8,}/g,
  new RegExp(`((?:${SECRET_WORD})["']? ?[:=] ?|--(?:${SECRET_WORD}) )${VALUE}`, "gi"),
  /(\s(?:-u|--user) ["']?[\w.@-]{1,64}:)(?!\d+\b)[^\s"']+/g,
  /()(?<![\w-])(?:sk-|[sr]k_live_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|AIza)[\w-]{16,}/g,
  /()\b(?:(?:npm|hf|gsk)_[A-Za-z0-9]{30,}|A[KS]IA[A-Z0-9]{16}\b)/g,
  /()(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}/g,
];

function secretsAmong(named: Record<string, string | undefined>): string[] {
  return Object.entries(named).flatMap(([name, value = ""]) => {
    const secret = value.replace(/^Bearer /, "");
    return SECRET_NAME.test(name) && secret.length >= MIN_AMBIENT_LENGTH ? secret : [];
  });
}

/** Hides only the credentials in `headers`, so that the text keeps its structure. */
export function hideKeys(text: string, headers: Record<string, string>): string {
  return secretsAmong(headers).reduce((rest, secret) => rest.replaceAll(secret, MASK), text);
}

/** The characters of base64 that depend on the secret alone, for each place that it can have in a longer text. */
function base64Cores(secret: string): string[] {
  return [0, 1, 2].map((shift) => {
    const bytes = Buffer.concat([Buffer.alloc(shift), Buffer.from(secret)]);
    return bytes.toString("base64").slice(Math.ceil((shift * 4) / 3), Math.floor((bytes.length * 4) / 3));
  });
}

/** Hides these secrets and guesses at no others, for a text in which a `next_token` may be just data. */
export function createMasker(secrets: readonly string[]): (text: string) => string {
  const spellings = secrets.flatMap((secret) => [
    secret.trim(),
    JSON.stringify(secret).slice(1, -1),
    encodeURIComponent(secret),
    ...[...secret.split(/\r?\n/), ...base64Cores(secret)].filter((part) => part.length >= MIN_AMBIENT_LENGTH),
  ]);
  const longestFirst = [...new Set(spellings)].filter(Boolean).sort((a, b) => b.length - a.length);
  return (text) => longestFirst.reduce((rest, spelling) => rest.replaceAll(spelling, MASK), text);
}

function createRedactor(known: readonly string[]): (text: string) => string {
  const mask = createMasker([...known, ...secretsAmong(process.env)]);
  return (text) => {
    const withoutKnown = mask(text);
    return SECRET_SHAPES.reduce((rest, shape) => rest.replace(shape, `$1${MASK}`), redactUrls(withoutKnown));
  };
}

/**
 * Hides secrets in a text, or throughout JSON data: the `known` ones, the values of environment variables and fields
 * that are named like secrets, and whatever has the shape of a key, token or password.
 */
export function redactSecrets<Data>(data: Data, known: readonly string[] = []): Data {
  const redact = createRedactor(known);
  function visit(value: unknown): unknown {
    if (typeof value === "string") return redact(value);
    if (Array.isArray(value)) return value.map(visit);
    if (typeof value !== "object" || value === null) return value;
    const fields = Object.entries(value).map(([name, field]) => [
      redact(name),
      SECRET_NAME.test(name) && typeof field === "string" ? MASK : visit(field),
    ]);
    return Object.fromEntries(fields);
  }
  return visit(data) as Data;
}
