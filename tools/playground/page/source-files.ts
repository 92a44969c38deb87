// The text of source files, as lines of coloured pieces.
import type { GuestFile } from './protocol.ts';

export interface Piece {
  text: string;
  kind: 'plain' | 'comment' | 'string' | 'keyword';
}

const keywords =
  'break case char class const continue default do double else enum extern float for goto if inline int long ' +
  'namespace return short signed sizeof static struct switch template typedef union unsigned void volatile while';
const tokens = new RegExp(
  String.raw`(?<comment>//.*|/\*[^]*?(?:\*/|$(?![^])))|(?<string>"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])')|` +
    String.raw`^#\w+|\b(?:${keywords.replaceAll(' ', '|')})\b`,
  'gm',
);
// A program can name any of the files as its source, itself included.
const largestSource = 4 * 2 ** 20;
const longLine = /^(.{1000}).+/gm;

function toLines(text: string): Piece[][] {
  const lines: Piece[][] = [[]];
  const add = (part: string, kind: Piece['kind']) => {
    part.split('\n').forEach((piece, index) => {
      if (index > 0) lines.push([]);
      if (piece) lines.at(-1)?.push({ text: piece, kind });
    });
  };
  let done = 0;
  for (const match of text.matchAll(tokens)) {
    add(text.slice(done, match.index), 'plain');
    add(match[0], match.groups?.comment ? 'comment' : match.groups?.string ? 'string' : 'keyword');
    done = match.index + match[0].length;
  }
  add(text.slice(done), 'plain');
  return lines;
}

export function fileName(path: string): string {
  return path.split(/[/\\]/).at(-1) ?? path;
}

/** A program names its sources by paths on another computer, so only their last names count. */
export class SourceFiles {
  readonly #files: Map<string, Uint8Array | Piece[][]>;

  constructor(files: GuestFile[]) {
    this.#files = new Map(files.map(({ path, contents }) => [fileName(path), contents]));
  }

  linesOf(path: string): Piece[][] | undefined {
    const file = this.#files.get(fileName(path));
    if (!(file instanceof Uint8Array)) return file;
    const text = new TextDecoder().decode(file.subarray(0, largestSource));
    const lines = toLines(text.replace(/\r\n?/g, '\n').replace(longLine, '$1…').trimEnd());
    this.#files.set(fileName(path), lines);
    return lines;
  }
}
