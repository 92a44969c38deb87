// Where the panels go. Everything stays on one screen: with less room, panels share a place as tabs.
import type { PanelName } from './link.ts';

/** Columns, of places, of the panels that share each place. */
export type Columns = PanelName[][][];

export interface Layout {
  name: 'wide' | 'medium' | 'narrow' | 'tiny';
  /** In multiples of the font's size. */
  leastWidth: number;
  columns: Columns;
}

const tiny: Layout = {
  name: 'tiny',
  leastWidth: 0,
  columns: [
    [
      ['source', 'disassembly'],
      ['terminal', 'registers', 'stack', 'calls', 'pages', 'memory'],
    ],
  ],
};

// prettier-ignore
const layouts: Layout[] = [
  {
    name: 'wide',
    leastWidth: 104,
    columns: [[['source'], ['terminal']], [['disassembly'], ['calls']], [['registers'], ['pages']], [['stack'], ['memory']]],
  },
  {
    name: 'medium',
    leastWidth: 74,
    columns: [[['source'], ['terminal']], [['disassembly'], ['calls', 'pages', 'memory']], [['registers'], ['stack']]],
  },
  {
    name: 'narrow',
    leastWidth: 48,
    columns: [[['source'], ['terminal', 'calls', 'pages', 'memory']], [['disassembly'], ['registers', 'stack']]],
  },
];

export function currentLayout(hasWideTerminal = false): Layout {
  const width = innerWidth / parseFloat(getComputedStyle(document.documentElement).fontSize);
  const fits = ({ name, leastWidth }: Layout) => width >= leastWidth + (hasWideTerminal && name === 'wide' ? 20 : 0);
  return layouts.find(fits) ?? tiny;
}

/** Without the other panels, and without the places and columns that this leaves empty. */
export function keepOnly(columns: Columns, isShown: (name: PanelName) => boolean): Columns {
  const isFilled = (list: unknown[]) => list.length > 0;
  return columns.map((places) => places.map((names) => names.filter(isShown)).filter(isFilled)).filter(isFilled);
}
