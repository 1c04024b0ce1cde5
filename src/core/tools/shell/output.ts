import { closeSync, openSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { errorMessage } from "../../../base/errors.ts";
import { uniqueSuffix } from "../../../base/files.ts";
import {
  countLineFeeds,
  DEFAULT_MAX_BYTES,
  DEFAULT_MAX_LINES,
  formatSize,
  type TruncationResult,
  truncateTail,
} from "../truncate.ts";
import type { BashToolDetails } from "./definition.ts";

const TAIL_BYTES = 2 * DEFAULT_MAX_BYTES;
/** A command that prints without end must not fill the disk. */
const MAX_SAVED_BYTES = 1024 ** 3;

export interface OutputSnapshot extends BashToolDetails {
  truncation: TruncationResult;
}

/** Keeps the end of a command's output in memory. Once that is not all of it, the whole goes to a private file. */
export class OutputCollector {
  private tail: Buffer[] = [];
  private tailBytes = 0;
  private totalBytes = 0;
  private lineFeeds = 0;
  private fd: number | undefined;
  private saved: Omit<BashToolDetails, "truncation"> | undefined;

  add(data: Buffer): void {
    if (data.length === 0) return;
    this.tail.push(data);
    this.tailBytes += data.length;
    this.totalBytes += data.length;
    this.lineFeeds += countLineFeeds(data);
    if (this.saved) this.save(data);
    else if (this.totalBytes > DEFAULT_MAX_BYTES || this.lineFeeds > DEFAULT_MAX_LINES)
      this.save(Buffer.concat(this.tail));
    while (this.tailBytes - (this.tail[0]?.length ?? 0) >= TAIL_BYTES) this.tailBytes -= this.tail.shift()?.length ?? 0;
  }

  private save(data: Buffer): void {
    if (this.saved?.fullOutputError) return;
    const path = this.saved?.fullOutputPath ?? join(tmpdir(), `pi-bash-${uniqueSuffix()}.log`);
    try {
      if (this.totalBytes > MAX_SAVED_BYTES) throw new Error(`it is over ${formatSize(MAX_SAVED_BYTES)}`);
      this.fd ??= openSync(path, "ax", 0o600);
      writeFileSync(this.fd, data);
      this.saved = { fullOutputPath: path };
    } catch (error) {
      if (this.fd !== undefined) rmSync(path, { force: true });
      this.saved = { fullOutputError: errorMessage(error) };
    }
  }

  snapshot(): OutputSnapshot {
    const tail = Buffer.concat(this.tail);
    const cut = truncateTail(tail.subarray(-TAIL_BYTES).toString());
    // Undecodable bytes grow as they become text, so the limit can be passed only now.
    if (cut.truncated && !this.saved) this.save(tail);
    const totalLines = this.lineFeeds + Number(tail.length > 0 && tail.at(-1) !== 10);
    return { truncation: { ...cut, totalLines, totalBytes: this.totalBytes }, ...this.saved };
  }

  /** The last snapshot. */
  finish(): OutputSnapshot {
    const snapshot = this.snapshot();
    if (this.fd !== undefined) closeSync(this.fd);
    // An `exec` that was replaced may go on sending data.
    this.saved = { fullOutputError: "the command has finished" };
    return snapshot;
  }
}
