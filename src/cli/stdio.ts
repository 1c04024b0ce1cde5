/* The first use of `process.stdout` loads Node's streams and sockets, which takes longer than most commands do. */
import { fstatSync, writeSync } from "node:fs";
import { errorCode } from "../base/errors.ts";
import { sleepSync } from "../base/time-limit.ts";

export function showsColour(fd: 1 | 2): boolean {
  return !process.env.NO_COLOR && process.env.TERM !== "dumb" && fstatSync(fd).isCharacterDevice();
}

export function writeOut(text: string): void {
  // A Windows console needs its text converted, which only the stream does.
  if (process.platform === "win32") return void process.stdout.write(text);
  for (let rest = Buffer.from(text); rest.length > 0; ) {
    try {
      rest = rest.subarray(writeSync(1, rest));
    } catch (error) {
      // The reader has seen enough, as in `pi list | head -1`.
      if (errorCode(error) === "EPIPE") return;
      if (errorCode(error) !== "EAGAIN") throw error;
      sleepSync(1);
    }
  }
}
