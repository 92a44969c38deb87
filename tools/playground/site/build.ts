// Builds the site: the page, the engine and the examples. CMakeLists.txt gives the options.
import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { makeCatalogue } from './catalogue.ts';

const text = { type: 'string', default: '' } as const;
const { site, engine, ...guests } = parseArgs({
  options: { site: text, engine: text, programs: text, busybox: text, compiler: text },
}).values;
if (!site.endsWith('playground')) throw new Error('--site must name a folder "playground", which is replaced');

rmSync(site, { recursive: true, force: true });
mkdirSync(join(site, 'assets'), { recursive: true });

function addAsset(name: string, path: string): void {
  writeFileSync(join(site, 'assets', `${name}.gzip`), gzipSync(readFileSync(path), { level: 9 }));
}

addAsset('engine.wasm', engine.replace(/\.mjs$/, '.wasm'));
await build({
  entryPoints: ['page/main.tsx', 'page/worker.ts'],
  outdir: site,
  bundle: true,
  minify: true,
  format: 'esm',
  target: 'es2023',
  alias: { 'engine-module': engine },
  define: { CATALOGUE: JSON.stringify(makeCatalogue(guests, addAsset)) },
});

const notices = ['@xterm/xterm', '@xterm/addon-fit', 'preact', 'shlex'].map(
  (name) => `${name}\n\n${readFileSync(`node_modules/${name}/LICENSE`, 'utf8')}`,
);
writeFileSync(join(site, 'licences.txt'), [readFileSync('../../LICENSE', 'utf8'), ...notices].join('\n\n'));
for (const name of ['icon.svg', 'index.html']) copyFileSync(join('page', name), join(site, name));
