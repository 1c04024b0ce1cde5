/** `1 line`, `2 lines`. */
export function plural(count: number, noun: string, many = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : many}`;
}

/** `950`, `6.5k`, `128k`, `1.2M`. */
export function formatCount(count: number): string {
  if (count < 1000) return String(count);
  const [value, unit] = count < 999_500 ? [count / 1000, "k"] : [count / 1e6, "M"];
  return `${Number(value.toFixed(value < 10 ? 1 : 0))}${unit}`;
}

const MINUTES_IN = { year: 525_600, month: 43_200, day: 1440, hour: 60, minute: 1 };

/** `just now`, `3 hours ago`. Empty for a date that is not one. */
export function formatAge(date: Date, now: number = Date.now()): string {
  const minutes = (now - date.getTime()) / 60_000;
  if (Number.isNaN(minutes)) return "";
  const unit = Object.entries(MINUTES_IN).find(([, length]) => minutes >= length);
  return unit ? `${plural(Math.floor(minutes / unit[1]), unit[0])} ago` : "just now";
}
