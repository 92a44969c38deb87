// The part of the address after "#", which restores a view. docs/playground.md lists its fields.

export const panelNames = [
  'source',
  'terminal',
  'disassembly',
  'calls',
  'registers',
  'pages',
  'stack',
  'memory',
] as const;
export type PanelName = (typeof panelNames)[number];

/** What runs, and where it stops. */
export interface Scene {
  example: string;
  args: string;
  input: string;
  step: number | 'end' | undefined;
  breakpoints: string[];
  memory: string | undefined;
}

/** How the page looks. */
export interface Look {
  theme: 'light' | 'dark' | undefined;
  isLarge: boolean;
  isEmbedded: boolean;
  syntax: 'att' | 'intel';
  showsLibraries: boolean;
  panels: readonly PanelName[];
}

export function readStep(text: string): Scene['step'] {
  const digits = text.replace(/[,_\s]/g, '');
  if (digits.toLowerCase() === 'end') return 'end';
  return /^\d+$/.test(digits) ? Math.min(Number(digits), Number.MAX_SAFE_INTEGER) : undefined;
}

export function readLink(hash: string): { scene: Scene; look: Look; complaint: string } {
  const fields = new URLSearchParams(hash.replace(/^#/, ''));
  const field = (name: string) => fields.get(name) ?? '';
  const list = (name: string) => field(name).split(',').filter(Boolean);
  // In an address, the plus of main+4 reads as a space.
  const asPlace = (text: string) => text.trim().replace(/ (?=\d\w*$)/, '+');
  const isOn = (name: string) => fields.has(name) && !['0', 'false'].includes(field(name));
  const step = readStep(field('step'));
  const panels = panelNames.filter((name) => list('panels').includes(name));
  return {
    scene: {
      example: field('example') || 'hello',
      args: field('args'),
      input: field('input'),
      step,
      breakpoints: [...new Set(list('break').map(asPlace))],
      memory: asPlace(field('memory')) || undefined,
    },
    look: {
      theme: (['light', 'dark'] as const).find((theme) => theme === field('theme')),
      isLarge: isOn('large'),
      isEmbedded: isOn('embed'),
      syntax: field('syntax') === 'intel' ? 'intel' : 'att',
      showsLibraries: isOn('libraries'),
      panels: panels.length > 0 ? panels : panelNames,
    },
    complaint: field('step') && step === undefined ? `the link's step "${field('step')}" is no number, nor "end"` : '',
  };
}

/** Without a scene, as for a file of the user's, it holds only the look. */
export function writeLink(scene: Scene | undefined, look: Look): string {
  const fields = {
    example: scene?.example,
    args: scene?.args,
    input: scene?.input,
    step: scene?.step?.toString(),
    break: scene?.breakpoints.join(),
    memory: scene?.memory,
    syntax: look.syntax === 'intel' ? 'intel' : '',
    libraries: look.showsLibraries ? '1' : '',
    panels: look.panels.length < panelNames.length ? look.panels.join() : '',
    theme: look.theme,
    large: look.isLarge ? '1' : '',
    embed: look.isEmbedded ? '1' : '',
  };
  const given = Object.entries(fields).flatMap(([name, value]) => (value ? [[name, value]] : []));
  return `#${new URLSearchParams(given).toString().replaceAll('%2C', ',')}`;
}
