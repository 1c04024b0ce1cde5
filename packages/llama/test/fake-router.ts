import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/** The endpoints of `llama-server` in router mode. Like the real one, it loads after it has answered. */
export async function startRouter(t, { autoload = false, apiKey = "" } = {}) {
  const statuses = {
    small: { value: "loaded" },
    large: { value: "unloaded", args: ["--ctx-size", "8192"] },
    broken: { value: "unloaded" },
  };
  const endings = { broken: { value: "unloaded", failed: true, exit_code: 1 } };

  function answer(path, model) {
    if (path === "/props")
      return { role: "router", models_autoload: autoload, chat_template: "{% if enable_thinking %}" };
    if (path === "/models") {
      const entries = Object.entries(statuses);
      for (const [id, { value }] of entries) if (value === "loading") statuses[id] = endings[id] ?? { value: "loaded" };
      return {
        data: entries.map(([id, status]) => ({
          id,
          status,
          meta: status.value === "loaded" ? { n_ctx: 4096 } : undefined,
        })),
      };
    }
    statuses[model] = { value: path === "/models/load" ? "loading" : "unloaded" };
    return { success: true };
  }

  const server = createServer(async (request, response) => {
    const path = request.url.split("?")[0];
    const { model } = JSON.parse((await text(request)) || "{}");
    const isAllowed = !apiKey || path === "/models" || request.headers.authorization === `Bearer ${apiKey}`;
    response.writeHead(isAllowed ? 200 : 401).end(JSON.stringify(isAllowed ? answer(path, model) : {}));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => server.close().closeAllConnections();
  t.after(close);
  return { url: `http://127.0.0.1:${server.address().port}`, close };
}
