import manifest from "../../package.json" with { type: "json" };

export const PIER_VERSION: string = manifest.version;

/** The release of Pi whose formats and API Pier hosts. Packages compare their requirements with this one. */
export const PI_COMPAT_VERSION = "1.11.0";
