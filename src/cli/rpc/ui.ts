import { randomUUID } from "node:crypto";
import type { ExtensionUIContext, ExtensionUIDialogOptions } from "../../core/extensions/types.ts";

export interface DialogResponse {
  id?: unknown;
  value?: unknown;
  confirmed?: unknown;
  cancelled?: unknown;
}

export interface RpcUi {
  /** The members of `ctx.ui` that the protocol carries. */
  members: Partial<ExtensionUIContext> & Pick<ExtensionUIContext, "notify" | "select" | "confirm">;
  answer(response: DialogResponse): void;
  /** Dismisses every open dialog and each later one, since the client has gone. */
  close(): void;
}

export function createRpcUi(send: (record: object) => void): RpcUi {
  const open = new Map<unknown, (response: DialogResponse) => void>();
  let isClosed = false;

  function request(method: string, fields: object): string {
    const id = randomUUID();
    send({ type: "extension_ui_request", id, method, ...fields });
    return id;
  }

  function dialog(method: string, fields: object, options: ExtensionUIDialogOptions = {}): Promise<DialogResponse> {
    const { signal, timeout } = options;
    if (isClosed || signal?.aborted) return Promise.resolve({});
    return new Promise((resolve) => {
      const id = request(method, { ...fields, timeout });
      const dismiss = (): void => settle({});
      const timer = timeout ? setTimeout(dismiss, timeout) : undefined;
      function settle(response: DialogResponse): void {
        open.delete(id);
        clearTimeout(timer);
        signal?.removeEventListener("abort", dismiss);
        resolve(response.cancelled ? {} : response);
      }
      signal?.addEventListener("abort", dismiss);
      open.set(id, settle);
    });
  }

  const textOf = ({ value }: DialogResponse): string | undefined => (typeof value === "string" ? value : undefined);
  const setEditorText = (text: string): void => void request("set_editor_text", { text });

  return {
    members: {
      select: (title, options, extra) => dialog("select", { title, options }, extra).then(textOf),
      confirm: async (title, message, extra) => (await dialog("confirm", { title, message }, extra)).confirmed === true,
      input: (title, placeholder, extra) => dialog("input", { title, placeholder }, extra).then(textOf),
      editor: (title, prefill, extra) => dialog("editor", { title, prefill }, extra).then(textOf),
      notify: (message, notifyType) => void request("notify", { message, notifyType }),
      setStatus: (statusKey, statusText) => void request("setStatus", { statusKey, statusText }),
      setTitle: (title) => void request("setTitle", { title }),
      setWidget(widgetKey, widgetLines, options) {
        if (typeof widgetLines === "function") return;
        request("setWidget", { widgetKey, widgetLines, widgetPlacement: options?.placement });
      },
      setEditorText,
      pasteToEditor: setEditorText,
    },
    answer: (response) => open.get(response.id)?.(response),
    close() {
      isClosed = true;
      for (const settle of [...open.values()]) settle({});
    },
  };
}
