// The debugger's buttons, and the keys that press them.
import type { Motion } from './protocol.ts';
import type { Store } from './store.ts';

export interface Command {
  label: string;
  help: string;
  /** As KeyboardEvent.key has them. The first is the one that is shown. */
  keys: [string, ...string[]];
  /** An SVG path, 16 units square. */
  icon?: string;
  isEnabled(store: Store): boolean;
  perform(store: Store): void;
}

const canGoOn = ({ view }: Store) => view !== undefined && view.state !== 'ended';
const canGoBack = ({ view }: Store) => view !== undefined && view.step > view.firstStep;

function motion(name: Motion, isEnabled: Command['isEnabled'], rest: Omit<Command, 'isEnabled' | 'perform'>): Command {
  return { ...rest, isEnabled, perform: (store) => store.move(name) };
}

export const runOrPause: Command = {
  label: 'Run',
  help: 'Run to a breakpoint or the end, or pause',
  keys: ['r', 'F8'],
  icon: 'M4 2.5v11l9-5.5z',
  isEnabled: canGoOn,
  perform: (store) => store.runOrPause(),
};

export const motions: Command[] = [
  motion('runBack', canGoBack, {
    label: 'Run back',
    help: 'Run backwards to a breakpoint or the start',
    keys: ['R'],
    icon: 'M12.5 3v10l-7-5zM3.5 3v10',
  }),
  motion('back', canGoBack, {
    label: 'Back',
    help: 'Undo one instruction',
    keys: ['b', 'ArrowLeft'],
    icon: 'M13 8H3m4-4L3 8l4 4',
  }),
  motion('step', canGoOn, {
    label: 'Step',
    help: 'Run one instruction',
    keys: ['s', 'ArrowRight'],
    icon: 'M3 8h10M9 4l4 4-4 4',
  }),
  motion('over', canGoOn, {
    label: 'Over',
    help: 'Run one instruction, or a whole call',
    keys: ['n'],
    icon: 'M2 9a6 6 0 0 1 11.5-1.5M14 3.5V8H9.5M8 12.5v.01',
  }),
  motion('out', canGoOn, {
    label: 'Out',
    help: 'Run until this function returns',
    keys: ['o'],
    icon: 'M8 10.5V2M4.5 5.5 8 2l3.5 3.5M8 14v.01',
  }),
  motion('line', canGoOn, {
    label: 'Line',
    help: 'Run to another line of source',
    keys: ['l'],
    icon: 'M3 3v5.5h10M9.5 5 13 8.5 9.5 12',
  }),
];

export const restart: Command = {
  label: 'Restart',
  help: 'Load the program again',
  keys: ['0'],
  icon: 'M3 6a5.5 5.5 0 1 1 0 4M2.5 2v4h4',
  isEnabled: () => true,
  perform: (store) => store.restart(),
};

export const findWriter: Command = {
  label: 'Who last wrote this?',
  help: 'Find what last wrote the chosen bytes',
  keys: ['w'],
  isEnabled: ({ view }) => Boolean(view?.thread?.selection),
  perform: (store) => store.send({ verb: 'findWriter' }),
};

const toggleBreakpoint: Command = {
  label: 'Breakpoint',
  help: 'Set or clear a breakpoint on the marked instruction',
  keys: ['t'],
  isEnabled: ({ view }) => Boolean(view?.thread),
  perform: (store) => store.send({ verb: 'toggleBreakpoint', place: store.view?.thread?.disassembly.focus ?? '' }),
};

export const commands = [runOrPause, ...motions, restart, toggleBreakpoint, findWriter];

export function keyName(key: string): string {
  const names: Record<string, string> = { ArrowLeft: '←', ArrowRight: '→', R: 'Shift+R' };
  return names[key] ?? key.toUpperCase();
}

export function handleKey(store: Store, event: KeyboardEvent): void {
  if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
  const target = event.target instanceof Element ? event.target : document.body;
  const isTyping = target.matches('textarea, input[type=text]');
  const isChoosing = target.matches('select, input[type=range]') && event.key.startsWith('Arrow');
  if (event.key === 'Escape' && isTyping) leaveField();
  if ((isTyping || isChoosing) && event.key !== 'F8') return;
  // Caps Lock must not turn Run into Run back.
  const key = event.key.length > 1 ? event.key : event.shiftKey ? event.key.toUpperCase() : event.key.toLowerCase();
  const command = commands.find(({ keys }) => keys.includes(key));
  if (!command) return;
  event.preventDefault();
  if (command.isEnabled(store)) command.perform(store);
}

/** Gives the keys back to the commands. */
export function leaveField(): void {
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
}
