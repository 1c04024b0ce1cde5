/** The text of a session file with about `messageCount` messages: questions, tool calls, results and answers. */
export function longSession(cwd: string, messageCount: number): string {
  const timestamp = "2026-01-01T00:00:00.000Z";
  const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: 0 };
  const usage = { input: 1000, output: 10, cacheRead: 0, cacheWrite: 0, totalTokens: 1010, cost };
  const assistant = { role: "assistant", api: "openai-completions", provider: "scripted", model: "scripted", usage };
  const text = (value: string) => [{ type: "text", text: value }];
  const exchange = (number: number) => [
    { role: "user", content: text(`Question ${number}: what does this file do?`) },
    {
      ...assistant,
      stopReason: "toolUse",
      content: [
        { type: "toolCall", id: `call${number}`, name: "bash", arguments: { command: `cat file${number}.ts` } },
      ],
    },
    {
      role: "toolResult",
      toolCallId: `call${number}`,
      toolName: "bash",
      isError: false,
      content: text(`contents of file ${number}`),
    },
    {
      ...assistant,
      stopReason: "stop",
      content: text(
        `Answer ${number} is **short**:\n\n\`\`\`ts\nexport const value = ${number};\n\`\`\`\n\n- it exports\n- one value`,
      ),
    },
  ];
  const idOf = (index: number) => index.toString(16).padStart(8, "0");
  const entries = Array.from({ length: Math.ceil(messageCount / 4) }, (_, number) => exchange(number))
    .flat()
    .map((message, index) => ({
      type: "message",
      id: idOf(index),
      parentId: index === 0 ? null : idOf(index - 1),
      timestamp,
      message: { ...message, timestamp: Date.parse(timestamp) },
    }));
  const header = { type: "session", version: 3, id: "01900000-0000-7000-8000-000000000000", timestamp, cwd };
  return [header, ...entries].map((entry) => `${JSON.stringify(entry)}\n`).join("");
}
