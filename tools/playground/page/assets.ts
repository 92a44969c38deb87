// Fetches the site's own files. The large ones are stored compressed, so that any static server will do.
import type { Catalogue, CatalogueFile } from './catalogue.ts';
import type { GuestFile } from './protocol.ts';

declare const CATALOGUE: Catalogue;
export const catalogue = CATALOGUE;

async function fetchAsset(name: string, type = 'application/octet-stream'): Promise<Response> {
  const response = await fetch(new URL(`assets/${name}.gzip`, import.meta.url));
  if (!response.ok || !response.body) throw new Error(`cannot fetch ${name}: status ${response.status}`);
  const unpacked = response.body.pipeThrough(new DecompressionStream('gzip'));
  return new Response(unpacked, { headers: { 'Content-Type': type } });
}

export function compileEngine(): Promise<WebAssembly.Module> {
  return WebAssembly.compileStreaming(fetchAsset('engine.wasm', 'application/wasm')).catch((error: unknown) => {
    if (!(error instanceof WebAssembly.CompileError)) throw error;
    throw new Error(`this browser's WebAssembly is too old, or turned off: ${error.message}`);
  });
}

export async function fetchFile(file: CatalogueFile): Promise<GuestFile> {
  const { path } = file;
  if ('link' in file) return { path, contents: new TextEncoder().encode(file.link), isLink: true };
  if ('text' in file) return { path, contents: new TextEncoder().encode(file.text) };
  return { path, contents: new Uint8Array(await (await fetchAsset(file.asset)).arrayBuffer()) };
}
