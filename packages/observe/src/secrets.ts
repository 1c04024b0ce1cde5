import { type ExtensionContext, readStoredCredential } from "@earendil-works/pi-coding-agent";
import { redactSecrets } from "pier-agent";

export interface Redactor {
  data<Data>(data: Data): Data;
  /** The start of a text, with a note of how much was left out. */
  excerpt(text: string, limit: number): string;
}

/** A shorter key is a placeholder such as "none", and hiding it would hide the word everywhere. */
const MIN_KEY_LENGTH = 8;
/** Redacted beyond the cut, so that a secret which straddles it is still recognised. */
const OVERSCAN = 8192;

/** The keys that a tool could come across: the one in use, and those in auth.json. */
async function providerKeys({ model, modelRegistry }: ExtensionContext): Promise<string[]> {
  const providers = new Set(modelRegistry.getAvailable().map(({ provider }) => provider));
  const stored = [...providers].flatMap((provider) => {
    const credential = readStoredCredential(provider);
    return credential?.type === "oauth" ? [credential.access, credential.refresh] : [credential?.key];
  });
  const keys = [...stored, model && (await modelRegistry.getApiKeyForProvider(model.provider))];
  return keys.flatMap((key) => (key && key.length >= MIN_KEY_LENGTH ? key : []));
}

export async function createRedactor(ctx: ExtensionContext, secretVariables: string[]): Promise<Redactor> {
  const known = [...(await providerKeys(ctx)), ...secretVariables.flatMap((name) => process.env[name] ?? [])];
  return {
    data: (data) => redactSecrets(data, known),
    excerpt(text, limit) {
      const clean = redactSecrets(text.slice(0, limit + OVERSCAN), known);
      if (text.length <= limit) return clean;
      // Redaction shortens the text, which could pull the unchecked end of the overscan in front of the cut.
      const end = text.length > limit + OVERSCAN ? Math.min(limit, Math.max(0, clean.length - OVERSCAN)) : limit;
      return `${clean.slice(0, end)}… (${text.length} characters in all)`;
    },
  };
}
