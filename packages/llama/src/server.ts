import { PierError } from "pier-agent";

export interface Server {
  url: string;
  apiKey?: string;
}

/** An entry of the router's `GET /models`. */
export interface RouterModel {
  id: string;
  status: { value: string; args?: string[]; failed?: boolean; exit_code?: number };
  architecture?: { input_modalities?: string[]; output_modalities?: string[] };
  /** Present while the model is loaded. */
  meta?: { n_ctx?: number };
}

export interface Props {
  role?: string;
  models_autoload?: boolean;
  chat_template?: string;
}

/** Short, because a router that is switched off must not hold up every start. */
const READ_TIMEOUT_MS = 5000;
/** The router may first unload another model to make room. */
const ACTION_TIMEOUT_MS = 60_000;
const LOAD_TIMEOUT_MS = 15 * 60_000;
const SILENCE_TIMEOUT_MS = 15_000;
const POLL_INTERVAL_MS = 200;

function fault(message: string, hint: string): PierError {
  return new PierError("LLAMA_ROUTER", message, { hint });
}

async function request<Reply>({ url, apiKey }: Server, path: string, body?: object): Promise<Reply> {
  const response = await fetch(`${url}${path}`, {
    method: body ? "POST" : "GET",
    headers: { "content-type": "application/json", ...(apiKey && { authorization: `Bearer ${apiKey}` }) },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(body ? ACTION_TIMEOUT_MS : READ_TIMEOUT_MS),
  }).catch((error) => {
    const reason = error.cause?.code ?? (error.name === "TimeoutError" ? "timed out" : "the request failed");
    throw fault(`cannot reach llama.cpp at ${url}: ${reason}`, "start llama-server, or correct the address");
  });
  const reply = (await response.json().catch(() => undefined)) as { error?: { message?: string } } | undefined;
  if (response.status === 401) {
    throw fault(`llama.cpp at ${url} wants its API key`, "run `pi auth login llama.cpp`, or set LLAMA_API_KEY");
  }
  if (response.ok && reply) return reply as Reply;
  throw fault(`${url}${path} answered ${response.status}`, reply?.error?.message ?? "is it llama-server?");
}

export async function listModels(server: Server): Promise<RouterModel[]> {
  const { data } = await request<{ data?: RouterModel[] }>(server, "/models");
  if (Array.isArray(data) && data.every((model) => model.status)) return data;
  throw fault(`${server.url} is not a llama.cpp router`, "start llama-server without --model or -hf");
}

/** The router's own properties, or a loaded model's. Asking never loads one. */
export function readProps(server: Server, model?: string): Promise<Props> {
  return request(server, model ? `/props?${new URLSearchParams({ model, autoload: "false" })}` : "/props");
}

export function isLoaded({ status }: RouterModel): boolean {
  return status.value === "loaded" || status.value === "sleeping";
}

async function findModel(server: Server, id: string): Promise<RouterModel> {
  const models = await listModels(server);
  const model = models.find((candidate) => candidate.id === id);
  if (model) return model;
  throw fault(`llama.cpp has no model "${id}"`, `it has: ${models.map((other) => other.id).join(", ") || "none"}`);
}

/** The router starts a server for each model, which says "Loading model" until it is ready. */
function isAnswering(server: Server, id: string): Promise<boolean> {
  return readProps(server, id).then(
    () => true,
    (error) => !error.message.includes("answered 500"),
  );
}

/** The router answers a request to load or unload at once, and does the work afterwards. */
async function waitFor(server: Server, id: string, isDone: (model: RouterModel) => boolean): Promise<RouterModel> {
  let heardAt = Date.now();
  for (const deadline = Date.now() + LOAD_TIMEOUT_MS; Date.now() < deadline; ) {
    const model = await findModel(server, id);
    if (isDone(model)) return model;
    if (await isAnswering(server, id)) heardAt = Date.now();
    // The router can miss the death of a model's server, and go on calling it "loading".
    if (Date.now() - heardAt > SILENCE_TIMEOUT_MS) {
      throw fault(
        `${id} is not answering: it has crashed or is still downloading`,
        `see llama.cpp's log, or /llama unload ${id}`,
      );
    }
    await new Promise((resume) => setTimeout(resume, POLL_INTERVAL_MS));
  }
  throw fault(`llama.cpp is still busy with ${id} after ${LOAD_TIMEOUT_MS / 60_000} minutes`, "see its log");
}

const isUnloaded = ({ status }: RouterModel): boolean => status.value === "unloaded";

export async function loadModel(server: Server, id: string): Promise<void> {
  if (isUnloaded(await findModel(server, id))) await request(server, "/models/load", { model: id });
  const model = await waitFor(server, id, (current) => isLoaded(current) || isUnloaded(current));
  if (isLoaded(model)) return;
  throw fault(`llama.cpp could not load ${id}: exit code ${model.status.exit_code ?? "unknown"}`, "see its log");
}

export async function unloadModel(server: Server, id: string): Promise<void> {
  if (!isUnloaded(await findModel(server, id))) await request(server, "/models/unload", { model: id });
  await waitFor(server, id, isUnloaded);
}
