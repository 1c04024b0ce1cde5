export const DEFAULT_MAX_LINES = 2000;
export const DEFAULT_MAX_BYTES: number = 50 * 1024;
const GREP_MAX_LINE_LENGTH = 500;

interface Limits {
  maxLines: number;
  maxBytes: number;
}

export type TruncationOptions = Partial<Limits>;

export interface TruncationResult extends Limits, Record<`${"total" | "output"}${"Lines" | "Bytes"}`, number> {
  content: string;
  truncated: boolean;
  truncatedBy: "lines" | "bytes" | null;
  /** From the head: not even one line fits, so `content` is empty. */
  firstLineExceedsLimit: boolean;
  /** From the tail: `content` begins in the middle of a line. */
  lastLinePartial: boolean;
}

export function formatSize(bytes: number): string {
  if (bytes < 1024) return `${bytes}B`;
  return bytes < 1024 ** 2 ? `${(bytes / 1024).toFixed(1)}KB` : `${(bytes / 1024 ** 2).toFixed(1)}MB`;
}

export function countLineFeeds(data: string | Buffer): number {
  // Searching a string is several times faster than calling into a buffer for each line.
  const text = typeof data === "string" ? data : data.toString("latin1");
  let count = 0;
  for (let at = text.indexOf("\n"); at !== -1; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** A final line feed ends the last line. It does not begin another. */
function countLines(text: string): number {
  return countLineFeeds(text) + (text === "" || text.endsWith("\n") ? 0 : 1);
}

function measure(content: string, options: TruncationOptions): TruncationResult {
  const { maxLines = DEFAULT_MAX_LINES, maxBytes = DEFAULT_MAX_BYTES } = options;
  const totalLines = countLines(content);
  const totalBytes = Buffer.byteLength(content);
  return {
    content,
    truncated: totalLines > maxLines || totalBytes > maxBytes,
    truncatedBy: null,
    totalLines,
    totalBytes,
    outputLines: totalLines,
    outputBytes: totalBytes,
    lastLinePartial: false,
    firstLineExceedsLimit: false,
    maxLines,
    maxBytes,
  };
}

function linesThatFit(lines: string[], { maxLines, maxBytes }: Limits): string[] {
  let bytes = -1;
  const firstOver = lines.findIndex((line, index) => {
    bytes += Buffer.byteLength(line) + 1;
    return index >= maxLines || bytes > maxBytes;
  });
  return firstOver === -1 ? lines : lines.slice(0, firstOver);
}

function cutTo(whole: TruncationResult, lines: string[]): TruncationResult {
  const content = lines.join("\n");
  const truncatedBy = lines.length >= whole.maxLines ? "lines" : "bytes";
  return { ...whole, content, truncatedBy, outputLines: lines.length, outputBytes: Buffer.byteLength(content) };
}

/** Keeps as many whole lines from the start as both limits allow. */
export function truncateHead(content: string, options: TruncationOptions = {}): TruncationResult {
  const whole = measure(content, options);
  if (!whole.truncated) return whole;
  const kept = linesThatFit(content.slice(0, whole.maxBytes + 1).split("\n"), whole);
  return { ...cutTo(whole, kept), firstLineExceedsLimit: kept.length === 0 && whole.maxLines > 0 };
}

/** The end of `text`, in at most `maxBytes` of whole characters. */
function lastBytes(text: string, maxBytes: number): string {
  const bytes = Buffer.from(text);
  let start = Math.max(0, bytes.length - maxBytes);
  while (((bytes[start] ?? 0) & 0xc0) === 0x80) start++;
  return bytes.toString("utf8", start);
}

/** Keeps as many whole lines from the end as both limits allow, or the end of one line where that is all there is. */
export function truncateTail(content: string, options: TruncationOptions = {}): TruncationResult {
  const whole = measure(content, options);
  if (!whole.truncated) return whole;
  const end = content.slice(-whole.maxBytes - 2).replace(/\n$/, "");
  const kept = linesThatFit(end.split("\n").reverse(), whole).reverse();
  if (kept.length >= Math.min(whole.maxLines, whole.totalLines) || kept.some((line) => line.trim()))
    return cutTo(whole, kept);
  return { ...cutTo(whole, lastBytes(end, whole.maxBytes).split("\n")), truncatedBy: "bytes", lastLinePartial: true };
}

export function truncateLine(
  line: string,
  maxChars: number = GREP_MAX_LINE_LENGTH,
): { text: string; wasTruncated: boolean } {
  if (line.length <= maxChars) return { text: line, wasTruncated: false };
  return { text: `${line.slice(0, maxChars).replace(/[\ud800-\udbff]$/, "")}... [truncated]`, wasTruncated: true };
}
