import { matchesKey } from "@earendil-works/pi-tui";
import { shortenPath } from "../../../base/paths.ts";
import { plainLine } from "../../../base/plain-text.ts";
import type { Row } from "../../../ui/dialogs/list.ts";
import { Picker, type PickerOptions } from "../../../ui/dialogs/picker.ts";
import { theme } from "../../../ui/theme/active.ts";
import { countResources } from "../../packages/count.ts";
import type { ResourceReport } from "../../packages/report.ts";
import { paintDiagnostic } from "../screen/notices.ts";
import { isOn, type Listed } from "./catalogue.ts";

const MAX_PROBLEMS = 3;
const HEALTH_COLORS = { ok: "success", disabled: "dim", broken: "error", missing: "warning" } as const;

/** A list in which Space switches the item at the cursor. */
export class SwitchList<Item> extends Picker<Item> {
  readonly #onSwitch: (item: Item) => unknown;

  constructor({ onSwitch, ...options }: PickerOptions<Item> & { onSwitch(item: Item): unknown }) {
    super({ description: "Space switches on and off.", ...options });
    this.#onSwitch = onSwitch;
  }

  override handleInput(data: string): void {
    if (!matchesKey(data, "space")) super.handleInput(data);
    else if (this.selected !== undefined) this.#onSwitch(this.selected);
  }
}

export function listedRow(item: Listed): Row {
  const { name, version, health, loadMs, scope, resources } = item;
  const mark = !isOn(item) ? "○" : resources.every(({ enabled }) => enabled) ? "●" : "◐";
  const facts = [
    scope.name === "project" && "project",
    loadMs && `${loadMs} ms`,
    health === "disabled" ? "off" : health,
  ];
  return {
    label: `${theme.fg(HEALTH_COLORS[health], mark)} ${plainLine(name)} ${theme.fg("dim", plainLine(version ?? ""))}`,
    note: facts.filter(Boolean).join(" · "),
  };
}

export function describeListed({ source, resources, problems }: Listed): string {
  const summary = [source && plainLine(source), countResources(resources)].filter(Boolean).join(" · ");
  return [theme.fg("muted", summary), ...problems.slice(0, MAX_PROBLEMS).map(paintDiagnostic)].join("\n");
}

export function resourceRow({ kind, path, enabled }: ResourceReport): Row {
  const mark = enabled ? theme.fg("success", "●") : theme.fg("dim", "○");
  return { label: `${mark} ${plainLine(shortenPath(path))}`, note: kind.slice(0, -1) };
}
