import fc from "fast-check";
import { expect, test } from "vitest";
import { createRecordReader } from "../../src/cli/rpc/framing.ts";
import { treeToJson } from "../../src/cli/rpc/tree-json.ts";

function read(text: string, cuts: number[], limit?: number) {
  const seen = [];
  const reader = createRecordReader(
    (record) => seen.push(record),
    () => seen.push("overflow"),
    limit,
  );
  const bounds = [0, ...cuts.map((cut) => cut % (text.length + 1)).sort((a, b) => a - b), text.length];
  for (const [index, start] of bounds.slice(0, -1).entries()) reader.push(text.slice(start, bounds[index + 1]));
  reader.end();
  return seen;
}

const cuts = fc.array(fc.nat());

test("records come back whole, however the stream is cut", () => {
  const record = fc.oneof(fc.json(), fc.constant('"a\u2028b\u2029c"'));
  const property = fc.property(fc.array(record), fc.constantFrom("\n", "\r\n", "\n\n"), cuts, (records, end, at) => {
    expect(read(records.join(end), at)).toEqual(records);
  });
  fc.assert(property, { seed: 7 });
});

test("any text is read alike in one piece and in many, even past the limit", () => {
  const text = fc.string({ unit: fc.constantFrom("\n", "\r", "{", "é", " ", "\0"), maxLength: 80, size: "max" });
  fc.assert(
    fc.property(text, cuts, (input, at) => void expect(read(input, at, 6)).toEqual(read(input, [], 6))),
    { seed: 7 },
  );
});

test("a record past the limit costs only itself", () => {
  expect(read("1\n123456789\n2", [4, 8, 10], 5)).toEqual(["1", "overflow", "2"]);
});

test("a tree is written as JSON.stringify would, at any depth", () => {
  const { node } = fc.letrec((tie) => ({
    node: fc.record({
      entry: fc.jsonValue(),
      children: fc.oneof({ maxDepth: 3 }, fc.constant([]), fc.array(tie("node"), { maxLength: 3 })),
    }),
  }));
  fc.assert(
    fc.property(fc.array(node), (roots) => void expect(treeToJson(roots)).toBe(JSON.stringify(roots))),
    { seed: 7 },
  );
  let deep = [];
  for (let level = 0; level < 100_000; level++) deep = [{ entry: level, children: deep }];
  expect(JSON.parse(treeToJson(deep))[0].children[0].entry).toBe(99_998);
});
