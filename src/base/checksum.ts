/**
 * A 32-bit sum that any change to a single word alters. It finds damage, and is no defence against forgery.
 * `zlib.crc32` would do, but importing zlib loads all of Node's streams, which is a third of what `pi list` adds to Node.
 */
export function checksum(bytes: Uint8Array): number {
  const aligned = bytes.byteOffset % 4 === 0 ? bytes : new Uint8Array(bytes);
  const count = bytes.length >>> 2;
  const words = new Int32Array(aligned.buffer, aligned.byteOffset, count);
  const { imul } = Math;
  let sum = bytes.length;
  for (let index = 0; index < count; index++) sum = imul(sum ^ (sum >>> 15) ^ (words[index] as number), 0x2c1b3c6d);
  for (const byte of bytes.subarray(count * 4)) sum = imul(sum ^ (sum >>> 15) ^ byte, 0x2c1b3c6d);
  return sum >>> 0;
}
