/* Pi's exports that Pier lacks. Importing one works, and using it throws. docs/extension-api.md gives alternatives. */
import { unsupported } from "../../base/errors.ts";

type Missing = (...args: unknown[]) => never;

/** Throws when it is called, constructed, or turned into text in place of one of Pi's constants. */
function missing(name: string): Missing {
  function refuse(): never {
    throw unsupported(name);
  }
  return Object.assign(refuse, { [Symbol.toPrimitive]: refuse });
}

export const ArminComponent = missing("ArminComponent");
export const CredentialSynchronizationError = missing("CredentialSynchronizationError");
export const DefaultPackageManager = missing("DefaultPackageManager");
export const FooterComponent = missing("FooterComponent");
export const InteractiveMode = missing("InteractiveMode");
export const RpcClient = missing("RpcClient");
export const SHELL_COMMAND_ENV_VAR = missing("SHELL_COMMAND_ENV_VAR");
export const SettingsSelectorComponent = missing("SettingsSelectorComponent");
export const ShowImagesSelectorComponent = missing("ShowImagesSelectorComponent");
export const ThemeSelectorComponent = missing("ThemeSelectorComponent");
export const VIRTUAL_MODEL_STATE_ENTRY = missing("VIRTUAL_MODEL_STATE_ENTRY");
export const createCodemodeExtension = missing("createCodemodeExtension");
export const createLocalPowerShellOperations = missing("createLocalPowerShellOperations");
export const createMcpExtension = missing("createMcpExtension");
export const createPowerShellTool = missing("createPowerShellTool");
export const createPowerShellToolDefinition = missing("createPowerShellToolDefinition");
export const createToolSearchExtension = missing("createToolSearchExtension");
export const discoverAndLoadExtensions = missing("discoverAndLoadExtensions");
export const getPowerShellConfig = missing("getPowerShellConfig");
export const main = missing("main");
export const parseArgs = missing("parseArgs");
export const runPrintMode = missing("runPrintMode");
export const runRpcMode = missing("runRpcMode");
export const wrapRegisteredTool = missing("wrapRegisteredTool");
export const wrapRegisteredTools = missing("wrapRegisteredTools");
export const DEFAULT_AGENT_IDENTITY = missing("DEFAULT_AGENT_IDENTITY");
export const runToolCall = missing("runToolCall");
export const setDefaultStreamFn = missing("setDefaultStreamFn");
export const streamProxy = missing("streamProxy");
