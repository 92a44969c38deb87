// The examples: those that programs/README.md lists, and a shell.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Catalogue, CatalogueFile, Example } from '../page/catalogue.ts';

interface Guests {
  /** The folder in which programs/ has been built. */
  programs: string;
  busybox: string;
  compiler: string;
}

const sources = '../../programs';
const suggestedArguments: Record<string, string> = { overflow: 'A'.repeat(31) };
const libraries = ['/lib64/ld-linux-x86-64.so.2', '/lib/libc.so.6', '/lib/libm.so.6'];

function output(program: string, ...words: string[]): string {
  return execFileSync(program, words, { encoding: 'utf8' }).trim();
}

function source(path: string): CatalogueFile {
  return { path, text: readFileSync(join(sources, path), 'utf8') };
}

export function makeCatalogue(guests: Guests, addAsset: (name: string, from: string) => void): Catalogue {
  const binary = (path: string, from: string): CatalogueFile => {
    const asset = basename(path);
    addAsset(asset, from);
    return { path, asset };
  };

  const rows = readFileSync(join(sources, 'README.md'), 'utf8').matchAll(/^\| \[(\w+)\]\(\S+\) \| (.*) \|$/gm);
  const examples = Array.from(rows, ([row, name = '', summary = '']): Example => {
    const linked = Array.from(row.matchAll(/\]\((\w+\.[cS])\)/g), ([, path = '']) => source(path));
    return {
      name,
      summary: summary.replace(/\]\(\S+\)|[[`]/g, ''),
      program: `./${name}`,
      files: [binary(name, join(guests.programs, name)), ...linked],
      suggestedArguments: suggestedArguments[name],
    };
  });

  const applets = output(guests.busybox, '--list').split('\n');
  const shell: Example = {
    name: 'shell',
    summary: 'BusyBox, with pipes, jobs and an editor',
    program: '/bin/sh',
    isInteractive: true,
    files: [
      binary('/bin/busybox', guests.busybox),
      ...applets.filter((name) => name !== 'busybox').map((name) => ({ path: `/bin/${name}`, link: 'busybox' })),
      binary('hello_without_libc', join(guests.programs, 'hello_without_libc')),
      source('hello_without_libc.S'),
    ],
  };

  const found = (path: string) => output(guests.compiler, `-print-file-name=${basename(path)}`);
  return { examples: [...examples, shell], libraries: libraries.map((path) => binary(path, found(path))) };
}
