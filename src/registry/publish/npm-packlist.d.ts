declare module "npm-packlist" {
  /** It takes one of Arborist's nodes, and with no bundled dependencies reads only these fields. */
  export default function packlist(tree: { path: string; package: object; isProjectRoot: true }): Promise<string[]>;
}
