import fc from "fast-check";
import { expect, test } from "vitest";
import { createJsonEncoder } from "../../src/core/models/http/json-body.ts";

const textOf = (pieces) => Buffer.concat(pieces).toString();

test("each body of a series is encoded as JSON.stringify would", () => {
  const similar = fc.constantFrom({ a: 1, b: [2] }, { b: [2], a: 1 }, { a: 1 }, { a: 1, b: [2, 3] }, [], {}, "é\ud800");
  const item = fc.oneof(
    similar,
    fc.anything({ maxDepth: 2, withDate: true, withSparseArray: true, withNullPrototype: true }),
  );
  const body = fc.dictionary(fc.constantFrom("messages", "tools", 'a"b'), fc.oneof(fc.array(item), item), {
    noNullPrototype: true,
  });
  fc.assert(
    fc.property(fc.array(body, { maxLength: 4 }), (bodies) => {
      const encode = createJsonEncoder();
      for (const next of bodies) expect(textOf(encode(next))).toBe(JSON.stringify(next));
    }),
    { seed: 3, numRuns: 100 },
  );
});

test("an unchanged message is not encoded again, and one that was changed in place is", () => {
  const encode = createJsonEncoder();
  const [content, sent] = [[{ text: "secret" }], new Date(0)];
  const body = () => ({ messages: [{ content: "same" }, { content }, { sent }] });
  const same = encode(body()).find((piece) => piece.includes("same"));
  content[0].text = "hidden";
  sent.setTime(1);
  const pieces = encode(body());
  expect(pieces.some((piece) => piece === same)).toBe(true);
  expect(textOf(pieces)).toBe(JSON.stringify(body()));
});
