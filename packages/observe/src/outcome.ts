/** `blocked`: the tool never ran, because an extension refused the call or its arguments were invalid. */
export type ToolStatus = "ok" | "error" | "blocked";

export function statusOf({ isError, durationMs }: { isError: boolean; durationMs?: number }): ToolStatus {
  if (!isError) return "ok";
  return durationMs === undefined ? "blocked" : "error";
}

export function textOf(content: string | readonly { type: string; text?: string }[] = []): string {
  return typeof content === "string" ? content : content.map((block) => block.text ?? `[${block.type}]`).join("\n");
}
