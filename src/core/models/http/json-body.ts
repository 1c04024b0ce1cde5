import { copyData, isPlainObject, matchesCopy } from "../../plain-data.ts";

interface EncodedItem {
  copy: unknown;
  /** With the comma that precedes it in its list. */
  bytes: Buffer;
}

function encodeItem(item: unknown, index: number): EncodedItem {
  return { copy: copyData(item), bytes: Buffer.from(`${index > 0 ? "," : ""}${JSON.stringify(item) ?? "null"}`) };
}

/**
 * Gives the bytes of `JSON.stringify(body)`, in pieces. A request repeats all the messages and tools of the one before it, so
 * each item of a list is encoded only if it differs from the one that was last in its place.
 */
export function createJsonEncoder(): (body: unknown) => Buffer[] {
  const lastSent = new Map<string, EncodedItem[]>();

  function encodeField(name: string, value: unknown): Buffer[] | undefined {
    if (!Array.isArray(value)) {
      const json = JSON.stringify(value);
      return json === undefined ? undefined : [Buffer.from(json)];
    }
    const earlier = lastSent.get(name) ?? [];
    const items = Array.from(value, (item, index) => {
      const known = earlier[index];
      return known && matchesCopy(item, known.copy) ? known : encodeItem(item, index);
    });
    lastSent.set(name, items);
    return [Buffer.from("["), ...items.map(({ bytes }) => bytes), Buffer.from("]")];
  }

  return (body) => {
    if (!isPlainObject(body) || "toJSON" in body) return [Buffer.from(JSON.stringify(body))];
    const fields: Buffer[][] = [];
    for (const [name, value] of Object.entries(body)) {
      const parts = encodeField(name, value);
      if (parts) fields.push([Buffer.from(`${fields.length > 0 ? "," : ""}${JSON.stringify(name)}:`), ...parts]);
    }
    return [Buffer.from("{") as Buffer].concat(...fields, Buffer.from("}"));
  };
}
