import type { Component } from "@earendil-works/pi-tui";
import type { ExtensionUIContext } from "../../core/extensions/types.ts";
import type { DefaultResourceLoader } from "../../loader/resource-loader.ts";
import type { AgentSessionRuntime } from "../../sdk/runtime.ts";
import type { AgentOptions } from "../agent/options.ts";
import type { FooterData } from "./footer/footer-data.ts";
import type { Completion } from "./input/completion.ts";
import type { Inbox } from "./input/inbox.ts";
import type { Activity } from "./screen/activity.ts";
import type { Exit } from "./screen/exit.ts";
import type { Problems } from "./screen/problems.ts";
import type { Screen } from "./screen/screen.ts";
import type { Transcript } from "./transcript/transcript.ts";

/** What extensions can draw on. It exists before the agent does, since they may ask about a project's trust. */
export interface View {
  screen: Screen;
  activity: Activity;
  transcript: Transcript;
  completion: Completion;
  footerData: FooterData;
  /** What shows while no extension has replaced it. */
  builtIn: Partial<Record<"header" | "footer", Component>>;
}

/** The terminal UI with its agent. Read the session from the runtime each time: `/new` and `/resume` replace it. */
export interface App extends View {
  runtime: AgentSessionRuntime<DefaultResourceLoader>;
  ui: ExtensionUIContext;
  inbox: Inbox;
  problems: Problems;
  options: AgentOptions;
  exit: Exit;
}
