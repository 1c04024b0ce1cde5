/** Room for a prompt with several large images. */
export const MAX_RECORD_CHARS = 128 * 1024 * 1024;

export interface RecordReader {
  push(text: string): void;
  /** Delivers a last record that has no line feed after it. */
  end(): void;
}

/**
 * Splits text into records at line feeds, and only there: `readline` would also split at U+2028, which JSON allows
 * inside strings. A record over the limit is dropped as it arrives, and reported once.
 */
export function createRecordReader(
  onRecord: (record: string) => void,
  onOverflow: () => void,
  limit = MAX_RECORD_CHARS,
): RecordReader {
  let held: string | undefined = "";

  function hold(piece: string): void {
    if (held === undefined) return;
    held = held.length + piece.length > limit ? undefined : held + piece;
    if (held === undefined) onOverflow();
  }

  function end(): void {
    const record = held?.trim();
    held = "";
    if (record) onRecord(record);
  }

  function push(text: string): void {
    for (const [index, piece] of text.split("\n").entries()) {
      if (index > 0) end();
      hold(piece);
    }
  }

  return { push, end };
}
