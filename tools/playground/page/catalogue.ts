// The examples that the site holds. site/catalogue.ts makes the list.

/** A file for the guest: a link, some text, or the name of an asset. */
export type CatalogueFile = { path: string } & ({ link: string } | { text: string } | { asset: string });

export interface Example {
  name: string;
  summary: string;
  program: string;
  files: CatalogueFile[];
  suggestedArguments?: string | undefined;
  isInteractive?: boolean;
}

export interface Catalogue {
  examples: Example[];
  /** For dynamically linked programs. The first is their interpreter. */
  libraries: CatalogueFile[];
}
