import type { Api, Model } from "@earendil-works/pi-ai";
import type { AgentToolResult } from "../../agent/types.ts";
import { textResult, withNotes } from "../define.ts";
import { countLineFeeds, DEFAULT_MAX_BYTES, formatSize, truncateHead } from "../truncate.ts";
import type { ReadToolDetails, ReadToolInput, ReadToolOptions } from "./definitions.ts";
import { localFiles } from "./local.ts";

type ReadResult = AgentToolResult<ReadToolDetails | undefined>;

interface ReadContext extends ReadToolOptions {
  signal?: AbortSignal;
  model?: Model<Api>;
}

interface Excerpt {
  /** From the first line wanted to a little past the byte limit. */
  bytes: Buffer;
  totalLines: number;
  /** From the first line wanted to the end of the file. */
  remainingBytes: number;
}

async function readExcerpt(chunks: AsyncIterable<Uint8Array> | Uint8Array[], linesToSkip: number): Promise<Excerpt> {
  const wanted = DEFAULT_MAX_BYTES + 8;
  const kept: Buffer[] = [];
  let lineFeeds = 0;
  let remainingBytes = 0;
  let endsMidLine = false;
  for await (const chunk of chunks) {
    let rest = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
    if (rest.length > 0) endsMidLine = rest.at(-1) !== 10;
    let start = 0;
    for (; lineFeeds < linesToSkip; lineFeeds++) {
      start = rest.indexOf(10, start) + 1;
      if (start === 0) break;
    }
    if (lineFeeds < linesToSkip) continue;
    rest = rest.subarray(start);
    if (remainingBytes < wanted) kept.push(Buffer.from(rest.subarray(0, wanted - remainingBytes)));
    remainingBytes += rest.length;
    lineFeeds += countLineFeeds(rest);
  }
  return { bytes: Buffer.concat(kept), totalLines: lineFeeds + Number(endsMidLine), remainingBytes };
}

function presentText(
  { bytes, totalLines, remainingBytes }: Excerpt,
  first: number,
  { path, limit }: ReadToolInput,
): ReadResult {
  if (first > Math.max(totalLines, 1))
    throw new Error(`Offset ${first} is past the end of ${path}, which has ${totalLines} lines.`);
  if (totalLines === 0) return textResult("[The file is empty.]", undefined);
  if (bytes.subarray(0, 8000).includes(0)) {
    throw new Error(
      `${path} is not UTF-8 text or a known kind of image. Inspect it with a command such as file, xxd or iconv.`,
    );
  }
  const text = new TextDecoder().decode(bytes);
  const count = limit && limit >= 1 ? Math.floor(limit) : totalLines;
  const head = truncateHead(first + count > totalLines ? text : text.split("\n", count).join("\n"));
  const details = head.truncated
    ? { truncation: { ...head, totalLines: totalLines - first + 1, totalBytes: remainingBytes } }
    : undefined;
  const last = Math.min(totalLines, first - 1 + (head.truncated ? Math.max(head.outputLines, 1) : count));
  const notes = [
    head.firstLineExceedsLimit &&
      `Line ${first} is longer than ${formatSize(head.maxBytes)} and only its start is shown; a command such as cut can show the rest.`,
    last < totalLines && `Lines ${first}-${last} of ${totalLines}. Continue with offset=${last + 1}.`,
  ];
  const shown = head.firstLineExceedsLimit
    ? new TextDecoder().decode(bytes.subarray(0, head.maxBytes), { stream: true })
    : head.content;
  return textResult(withNotes(shown, notes), details);
}

async function presentImage(bytes: Buffer, mimeType: string, { model, ...options }: ReadContext): Promise<ReadResult> {
  const { prepareImage } = await import("../../images/resize.ts");
  const { image, note } = await prepareImage(bytes, mimeType, {
    autoResize: options.autoResizeImages,
    ...(model?.inputLimits?.images?.resize ?? options.resizeOptions),
  });
  return {
    content: [{ type: "text", text: [`An image (${image.mimeType}).`, note].filter(Boolean).join("\n") }, image],
    details: model && !model.input.includes("image") ? { imageUnsupportedByModel: model.id } : undefined,
  };
}

export async function readFile(path: string, input: ReadToolInput, context: ReadContext): Promise<ReadResult> {
  const { operations: files = localFiles, signal } = context;
  signal?.throwIfAborted();
  await files.access(path);
  const mimeType = await files.detectImageMimeType?.(path);
  if (mimeType) return presentImage(await files.readFile(path), mimeType, context);
  const first = Math.max(1, Math.floor(input.offset ?? 1));
  const chunks = files.createReadStream?.(path, { signal }) ?? [await files.readFile(path)];
  return presentText(await readExcerpt(chunks, first - 1), first, input);
}
