import type { IncomingMessage } from "node:http";
import { pipeline, type Readable } from "node:stream";
import { LeanHeaders } from "./lean-headers.ts";

interface BodyReader {
  read(): Promise<IteratorResult<Uint8Array>>;
  cancel(): Promise<void>;
  releaseLock(): void;
}

/** An SDK stops reading at the last event, just before the response ends. Waiting for that end saves the next handshake. */
const DRAIN_TIMEOUT_MS = 250;
const BODILESS_STATUSES = [204, 205, 304];

function decompressed(message: IncomingMessage): Readable {
  const encoding = message.headers["content-encoding"]?.toLowerCase() ?? "";
  if (!["gzip", "x-gzip", "deflate", "br"].includes(encoding)) return message;
  const zlib = process.getBuiltinModule("zlib");
  return pipeline(message, encoding === "br" ? zlib.createBrotliDecompress() : zlib.createUnzip(), () => {});
}

/** Fails as Node's fetch does, because the retry rules recognise a broken stream by the word "terminated". */
function createReader(message: IncomingMessage, signal: AbortSignal | null | undefined): BodyReader {
  const chunks: AsyncIterator<Uint8Array> = decompressed(message)[Symbol.asyncIterator]();
  let failRead: ((reason: unknown) => void) | undefined;

  async function drain(): Promise<void> {
    const timer = setTimeout(() => message.destroy(), DRAIN_TIMEOUT_MS).unref();
    while (!(await chunks.next().catch(() => ({ done: true }))).done);
    clearTimeout(timer);
  }

  function abort(): void {
    failRead?.(signal?.reason);
    void drain();
  }

  if (signal?.aborted) abort();
  signal?.addEventListener("abort", abort, { once: true });
  message.once("close", () => signal?.removeEventListener("abort", abort));
  return {
    read: () =>
      new Promise((resolve, reject) => {
        signal?.throwIfAborted();
        failRead = reject;
        chunks.next().then(resolve, (cause) => reject(new TypeError("terminated", { cause })));
      }),
    cancel: async () => void drain(),
    releaseLock() {},
  };
}

function headerPairs(message: IncomingMessage): [string, string][] {
  return Object.entries(message.headers).flatMap(([name, values = []]) =>
    [values].flat().map((value): [string, string] => [name, value]),
  );
}

export function toStandardResponse(url: URL, message: IncomingMessage, signal?: AbortSignal | null): Response {
  const { statusCode: status = 0, statusMessage: statusText } = message;
  const reader = createReader(message, signal);
  const stream = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const { done, value } = await reader.read();
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel: reader.cancel,
  });
  const body = BODILESS_STATUSES.includes(status) ? null : stream;
  const response = new Response(body, { status, statusText, headers: headerPairs(message) });
  return Object.defineProperty(response, "url", { value: url.href });
}

/** As much of a successful `Response` as is needed to read an event stream, without loading Node's fetch. */
export function toLeanResponse(url: URL, message: IncomingMessage, signal?: AbortSignal | null): Response {
  const lean = {
    ok: true,
    url: url.href,
    status: message.statusCode,
    statusText: message.statusMessage,
    headers: new LeanHeaders(headerPairs(message)),
    body: { getReader: () => createReader(message, signal) },
  };
  return lean as unknown as Response;
}
