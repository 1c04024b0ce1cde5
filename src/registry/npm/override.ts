/** Changes the registry for this process by npm's own variable, so that every step sees it. */
export function overrideRegistry(url: string): void {
  delete process.env.NPM_CONFIG_REGISTRY;
  process.env.npm_config_registry = url;
}
