export { type ResolveCliModelResult, resolveCliModel } from "./cli-model.ts";
export { findInitialModel, findProviderDefault, type InitialModelResult } from "./initial-model.ts";
export { findExactModelReferenceMatch } from "./match.ts";
export {
  type ModelScopeDiagnostic,
  type ResolveModelScopeResult,
  resolveModelScopeWithDiagnostics,
  type ScopedModel,
} from "./scope.ts";
