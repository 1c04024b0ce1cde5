import { StringEnum as plainEnum } from "@earendil-works/pi-ai/utils/string-enum";
import { type TUnsafe, Type } from "typebox";

/** The library's own gives a plain object, on which `Type.Optional` leaves a mark that would be sent to the model. */
export function StringEnum<Values extends readonly string[]>(
  values: Values,
  options?: { description?: string; default?: Values[number] },
): TUnsafe<Values[number]> {
  return Type.Unsafe(plainEnum(values, options));
}
