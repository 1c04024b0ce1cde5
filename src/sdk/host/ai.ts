/* What extensions get as `@earendil-works/pi-ai`. As in Pi, it has what older releases of the library exported too. */
export * from "@earendil-works/pi-ai/compat";
export { type Static, type TSchema, Type } from "typebox";
export { StringEnum } from "./string-enum.ts";
