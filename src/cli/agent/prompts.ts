import { fstatSync, readFileSync } from "node:fs";
import type { ImageContent } from "@earendil-works/pi-ai";
import { PierError } from "../../base/errors.ts";
import { readText, statIfPresent } from "../../base/files.ts";
import { resolvePath } from "../../base/paths.ts";

export interface InitialPrompt {
  text: string;
  images: ImageContent[];
}

/** Several times what any model can read. */
const MAX_INPUT_BYTES = 32 * 1024 * 1024;

function unusableInput(what: string, reason: string): PierError {
  return new PierError("UNUSABLE_INPUT", `${what} ${reason}`, {
    hint: "name the file in your message instead, without an @, so that the agent can work on it with its tools",
  });
}

const tooLarge = (what: string): PierError => unusableInput(what, "is over the limit of 32 MB for a prompt");

function requireText(what: string, text: string): string {
  if (text.includes("\0")) throw unusableInput(what, "is not UTF-8 text");
  return text;
}

/** All that is piped in. Empty for a terminal or /dev/null. */
export async function readPipedInput(): Promise<string> {
  if (fstatSync(0).isCharacterDevice()) return "";
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > MAX_INPUT_BYTES) throw tooLarge("the piped input");
  }
  return requireText("the piped input", new TextDecoder().decode(Buffer.concat(chunks)));
}

async function readAttachment(reference: string, autoResize: boolean): Promise<InitialPrompt> {
  const path = resolvePath(reference);
  const stats = statIfPresent(path);
  if (!stats?.isFile()) {
    throw new PierError("FILE_NOT_FOUND", `@${reference} is not a file`, { hint: `check the path: ${path}` });
  }
  if (stats.size > MAX_INPUT_BYTES) throw tooLarge(path);
  const wrap = (body: string): string => `<file name=${JSON.stringify(path)}>\n${body}\n</file>`;
  const mimeType = await (await import("../../core/images/detect.ts")).detectSupportedImageMimeTypeFromFile(path);
  if (!mimeType) return { text: wrap(requireText(path, readText(path))), images: [] };
  const { prepareImage } = await import("../../core/images/resize.ts");
  const { image, note = "" } = await prepareImage(readFileSync(path), mimeType, { autoResize });
  return { text: wrap(note), images: [image] };
}

/** A sentence that happens to open with `@` is a message, unless it names a file. */
function isAttachment(word: string): boolean {
  if (!/^@./.test(word)) return false;
  return !/\s/.test(word) || (word.length < 256 && Boolean(statIfPresent(resolvePath(word.slice(1)))));
}

/** One prompt for each message. Piped input and `@file` arguments join the first. */
export async function readInitialPrompts(words: string[], piped = "", autoResize = true): Promise<InitialPrompt[]> {
  const [first = "", ...rest] = words.filter((word) => !isAttachment(word));
  const files = await Promise.all(words.filter(isAttachment).map((word) => readAttachment(word.slice(1), autoResize)));
  const context = [piped.trimEnd(), ...files.map(({ text }) => text)];
  // A command is recognised only at the very start.
  const parts = first.startsWith("/") ? [first, ...context] : [...context, first];
  const opening = { text: parts.filter(Boolean).join("\n\n"), images: files.flatMap(({ images }) => images) };
  return [opening, ...rest.map((text) => ({ text, images: [] }))].filter(({ text }) => text.trim());
}
