import { readFileSync, statSync } from "node:fs";
import { basename } from "node:path";
import { positionAt } from "../../base/diagnostics.ts";
import { error, type Finding, warning } from "./subject.ts";

const MAX_SCANNED_BYTES = 10 * 1024 * 1024;
const MAX_FINDINGS_PER_SHAPE = 5;
const ALLOW_MARK = "pi-check: not a secret";
const HINT = `remove it and revoke it; if it is no secret, add "${ALLOW_MARK}" to that line`;
const SECRET_FILE =
  /^(\.env(\.(?!.*(example|sample|template|dist|defaults))[\w.-]+)?|\.netrc|\.git-credentials|id_(rsa|ecdsa|ed25519))$/;
const PLACEHOLDER = /example|sample|placeholder|your|dummy|fake|xxxx|changeme|redacted/i;
/** A class name or a stand-in, such as `my-long-password-1`. */
const WORDS = /[a-z]{3}[-_][a-z]{3,}[-_][a-z]{3}/;

/** Far narrower than what `base/secrets.ts` hides from logs, since a false alarm here stops a release. */
const TOKEN_SHAPES: [what: string, shape: RegExp][] = [
  ["a private key", /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?:\s|\\n){1,20}([A-Za-z\d+/]{20,80})/g],
  [
    "an API key",
    /(?<![\w-])(sk-(?=[\w-]{0,200}\d)[\w-]{32,200}|[sr]k_live_\w{20,200}|AIza[\w-]{35}|(?:hf_|gsk_|xai-|pplx-)[A-Za-z\d]{30,200})/g,
  ],
  ["a GitHub or GitLab token", /(?<![\w-])(gh[pousr]_[A-Za-z\d]{30,200}|github_pat_\w{40,200}|glpat-[\w-]{20,200})/g],
  ["an npm token", /(?<![\w-])(npm_[A-Za-z\d]{36})\b/g],
  ["a Slack webhook", /hooks\.slack\.com\/services\/T\w{8,12}\/B\w{8,12}\/(\w{24})/g],
  ["a Slack token", /(?<![\w-])(xox[abprs]-\d[\w-]{20,200})/g],
  [
    "a saved sign-in",
    /"type": ?"(?:api_key|oauth)",\s{0,40}"(?:key|access|refresh)": ?"(?![!$]|[A-Z_\d]+")([^"\s]{16,4000})"/g,
  ],
  ["an AWS access key", /(?<![\w+/])(A[KS]IA[A-Z\d]{16})(?![\w+/])/g],
];
/** These are often harmless, so they only warn. */
const DOUBTFUL_SHAPES: typeof TOKEN_SHAPES = [
  [
    "a credential",
    /(?:(?:api|access)[_-]?key|secret|token|password)["']? ?[:=] ?["'](?=[\w+/=-]{0,200}\d)([\w+/=-]{20,200})["']/gi,
  ],
  ["a credential", /(?:_KEY|SECRET|TOKEN|PASSWORD)=(?=[\w+/=-]{0,200}\d)([\w+/=-]{20,200})/g],
  ["a bearer token", /\bBearer (?=[\w.-]{0,200}\d)([\w.-]{32,200})/g],
  ["a password in a URL", /:\/\/[\w.-]{1,64}:([\w%.+-]{12,200})@/g],
];

function isPlausible(value: string): boolean {
  return !PLACEHOLDER.test(value) && !WORDS.test(value) && new Set(value).size >= 10;
}

function* scan(path: string, text: string): Generator<Finding> {
  const reported = new Set<number>();
  const unmarked = text.includes(ALLOW_MARK)
    ? text.replace(/^.*$/gm, (line) => (line.includes(ALLOW_MARK) ? "" : line))
    : text;
  for (const entry of [...TOKEN_SHAPES, ...DOUBTFUL_SHAPES]) {
    const [what, shape] = entry;
    const matches = [...unmarked.matchAll(shape)].filter(([, value = ""]) => isPlausible(value));
    for (const { index } of matches.slice(0, MAX_FINDINGS_PER_SHAPE)) {
      const { line } = positionAt(unmarked, index);
      if (reported.has(line)) continue;
      reported.add(line);
      yield (TOKEN_SHAPES.includes(entry) ? error : warning)("secret", { path, line }, `this looks like ${what}`, HINT);
    }
  }
}

/** The findings never quote what they found. */
export function* checkSecrets(paths: string[]): Generator<Finding> {
  for (const path of paths) {
    if (SECRET_FILE.test(basename(path))) {
      yield error(
        "secret",
        { path },
        "a file of this name usually holds credentials",
        'leave it out, through "files" or .npmignore',
      );
    } else if (statSync(path).size <= MAX_SCANNED_BYTES) {
      const bytes = readFileSync(path);
      if (!bytes.subarray(0, 8000).includes(0)) yield* scan(path, bytes.toString());
    }
  }
}
