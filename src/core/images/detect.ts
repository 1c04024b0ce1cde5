import { closeSync, openSync, readSync } from "node:fs";

const SIGNATURES: Record<string, RegExp> = {
  "image/png": /^\x89PNG\r\n\x1a\n/,
  "image/jpeg": /^\xff\xd8\xff/,
  "image/gif": /^GIF8[79]a/,
  "image/webp": /^RIFF.{4}WEBP/s,
  "image/bmp": /^BM.{4}\0{4}/s,
};

/** Goes by a file's first bytes, whatever its name. */
export async function detectSupportedImageMimeTypeFromFile(path: string): Promise<string | null> {
  const head = Buffer.alloc(12);
  const fd = openSync(path, "r");
  try {
    const text = head.toString("latin1", 0, readSync(fd, head));
    return Object.entries(SIGNATURES).find(([, signature]) => signature.test(text))?.[0] ?? null;
  } finally {
    closeSync(fd);
  }
}
