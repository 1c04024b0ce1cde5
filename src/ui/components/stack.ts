import { type Component, Container } from "@earendil-works/pi-tui";

/** Components, one below the other. */
export function stack(children: Component[]): Container {
  return Object.assign(new Container(), { children });
}
