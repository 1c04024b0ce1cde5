export type * from "../../core/agent/types.ts";
