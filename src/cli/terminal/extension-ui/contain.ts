import type { Component } from "@earendil-works/pi-tui";
import { failureNotice, Guarded } from "../../../ui/components/guarded.ts";

const contained = new WeakSet<Component>();

export function catching<Result>(
  handle: (data: string) => Result,
  onFault: (error: unknown) => void,
): (data: string) => Result | undefined {
  return (data) => {
    try {
      return handle(data);
    } catch (error) {
      onFault(error);
      return undefined;
    }
  };
}

/** Guards an extension's component in place, because pi-tui tracks focus and overlays by identity. */
export function contain<Drawn extends Component>(component: Drawn, onFault?: (error: unknown) => void): Drawn {
  if (typeof component?.render !== "function") throw new TypeError("a component needs a render(width) method");
  if (contained.has(component)) return component;
  contained.add(component);
  const original = { render: component.render.bind(component), invalidate: component.invalidate?.bind(component) };
  const guarded = new Guarded(original, (error) => {
    if (onFault) process.nextTick(onFault, error);
    return failureNotice("An extension's component", error);
  });
  const handleInput = component.handleInput?.bind(component);
  // One that has the keyboard and cannot take keys would leave the user no way out.
  if (handleInput && onFault) component.handleInput = catching(handleInput, onFault);
  return Object.assign(component, {
    render: guarded.render.bind(guarded),
    invalidate: guarded.invalidate.bind(guarded),
  });
}
