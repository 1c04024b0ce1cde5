import { type Container, Text } from "@earendil-works/pi-tui";
import { plainLine } from "../../../base/plain-text.ts";
import type { DisposableComponent, ScreenSlots, WidgetPlacement } from "../../../core/extensions/types.ts";
import { theme } from "../../../ui/theme/active.ts";
import type { View } from "../app.ts";
import { styledText } from "../screen/notices.ts";
import { contain } from "./contain.ts";

const MAX_WIDGET_LINES = 10;

function textWidget(lines: string[]): Text {
  const hidden = lines.length - MAX_WIDGET_LINES;
  const shown = lines.slice(0, MAX_WIDGET_LINES).map(styledText);
  return new Text([...shown, ...(hidden > 0 ? [theme.fg("dim", `… ${hidden} more lines`)] : [])].join("\n"), 1, 0);
}

export function createSlots(view: View): ScreenSlots {
  const { screen, activity, footerData, transcript } = view;
  const { tui, regions } = screen;
  const widgets = new Map<string, { component: DisposableComponent; placement: WidgetPlacement }>();
  const replacements: Partial<Record<"header" | "footer", DisposableComponent>> = {};

  function replace(name: "header" | "footer", create: (() => DisposableComponent) | undefined): void {
    const show = (region: Container, component = view.builtIn[name]): void => {
      region.children = component ? [component] : [];
      tui.requestRender();
    };
    const old = replacements[name];
    replacements[name] = undefined;
    show(regions[name]);
    old?.dispose?.();
    replacements[name] = create && contain(create());
    show(regions[name], replacements[name]);
  }

  function arrangeWidgets(): void {
    for (const region of ["aboveEditor", "belowEditor"] as const) {
      regions[region].children = [...widgets.values()].flatMap(({ component, placement }) =>
        placement === region ? [component] : [],
      );
    }
    tui.requestRender();
  }

  return {
    setStatus(key, text) {
      if (text) footerData.statuses.set(key, styledText(text).replace(/[\n\t]+/g, " "));
      else footerData.statuses.delete(key);
      tui.requestRender();
    },
    setWidget(key, content, options) {
      let component: DisposableComponent | undefined;
      try {
        widgets.get(key)?.component.dispose?.();
        if (content) component = Array.isArray(content) ? textWidget(content) : contain(content(tui, theme));
      } finally {
        // An update keeps the widget's place among the others.
        if (component) widgets.set(key, { component, placement: options?.placement ?? "aboveEditor" });
        else widgets.delete(key);
        arrangeWidgets();
      }
    },
    setHeader: (factory) => replace("header", factory && (() => factory(tui, theme))),
    setFooter: (factory) => replace("footer", factory && (() => factory(tui, theme, footerData))),
    setWorkingMessage: (message) => activity.restyle({ message }),
    setWorkingIndicator: (indicator) => activity.restyle({ indicator }),
    setWorkingVisible: (visible) => activity.restyle({ hidden: !visible }),
    setHiddenThinkingLabel: (label) => transcript.restyle({ hiddenThinkingLabel: label }),
    setTitle: (title) => screen.terminal.setTitle(plainLine(title)),
  };
}
