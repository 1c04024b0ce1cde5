const ODD_MULTIPLIER = 0x2c1b3c6d;

/**
 * A 32-bit sum that any change to a single word alters. It finds damage, and is no defence against forgery.
 * `zlib.crc32` would do, but importing zlib loads all of Node's streams, which is a third of what `pi list` adds to Node.
 */
export function checksum(bytes: Uint8Array): number {
  const aligned = bytes.byteOffset % 4 === 0 ? bytes : new Uint8Array(bytes);
  const count = bytes.length >>> 2;
  const words = new Int32Array(aligned.buffer, aligned.byteOffset, count);
  const tail = bytes.subarray(count * 4).reduce((word, byte) => (word << 8) | byte, 0);
  const { imul } = Math;
  let sum = bytes.length ^ imul(tail, ODD_MULTIPLIER);
  for (let index = 0; index < count; index++) {
    sum = (((sum << 5) | (sum >>> 27)) + imul(words[index] as number, ODD_MULTIPLIER)) | 0;
  }
  return sum >>> 0;
}
