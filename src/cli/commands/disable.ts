import type { Command } from "commander";
import { defineSwitch } from "../packages/switch.ts";

export function define(command: Command): void {
  defineSwitch(command, false);
}
