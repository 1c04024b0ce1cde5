export function isPlainObject(value: unknown): value is Record<string, unknown> {
  return value !== null && typeof value === "object" && Object.getPrototypeOf(value) === Object.prototype;
}

/** Unlike `structuredClone`, this shares strings, which are nearly all of a conversation's size. */
export function copyData<T>(value: T): T {
  if (Array.isArray(value)) return value.map(copyData) as T;
  if (!isPlainObject(value)) return value;
  const copy: Record<string, unknown> = { ...value };
  for (const key in copy) if (typeof copy[key] === "object") copy[key] = copyData(copy[key]);
  return copy as T;
}

/** Whether `value` still gives the JSON that `copy` does. An instance of a class never counts, as it was not copied. */
export function matchesCopy(value: unknown, copy: unknown): boolean {
  if (value === null || typeof value !== "object") return value === copy && typeof value !== "function";
  if (Array.isArray(value)) {
    return (
      Array.isArray(copy) && value.length === copy.length && copy.every((item, at) => matchesCopy(value[at], item))
    );
  }
  if (!isPlainObject(value) || !isPlainObject(copy)) return false;
  const keys = Object.keys(copy);
  let count = 0;
  for (const key in value) if (key !== keys[count++] || !matchesCopy(value[key], copy[key])) return false;
  return count === keys.length;
}
