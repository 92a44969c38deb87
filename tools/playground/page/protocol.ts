// What the page, its worker and the C++ engine say to each other. engine/session.cpp is the other side.

/** A number that may need more than 53 bits, such as "0x401000". */
export type Hex = string;

export type Motion = 'step' | 'line' | 'over' | 'out' | 'run' | 'back' | 'runBack' | 'goTo';

/** A place is a symbol or an address, or for showing, a register. */
export type Request =
  | { verb: 'move'; motion: Motion; step?: number }
  | { verb: 'pause' | 'findWriter' | 'goToCause' }
  | { verb: 'type'; keys: Uint8Array }
  | ({ verb: 'resize' } & TerminalSize)
  | { verb: 'toggleBreakpoint'; place: string }
  | { verb: 'toggleBreakpoint'; path: string; line: number }
  | { verb: 'showCode'; place: string }
  | { verb: 'showMemory'; place: string; size?: number }
  | { verb: 'scrollMemory'; rows: number }
  | { verb: 'selectThread'; tid: number };

export interface TerminalSize {
  rows: number;
  columns: number;
}

export interface ViewOptions {
  syntax: 'att' | 'intel';
  showsLibraries: boolean;
}

export interface GuestFile {
  path: string;
  contents: Uint8Array;
  isLink?: boolean;
}

export interface Launch extends TerminalSize {
  files: GuestFile[];
  /** The program's path. Without it, the first of the files that is a program runs. */
  program?: string | undefined;
  arguments: string[];
  input?: string | undefined;
  /** Where to stop. Without it, that is at main. */
  step?: number | 'end' | 'running' | undefined;
  breakpoints: string[];
  memory?: string | undefined;
}

export type ToWorker =
  | { kind: 'launch'; engine: WebAssembly.Module; launch: Launch; options: ViewOptions }
  | { kind: 'request'; request: Request }
  | { kind: 'options'; options: ViewOptions }
  | { kind: 'drawn' };

export type FromWorker =
  | { kind: 'view'; view: View; output: Uint8Array }
  | { kind: 'refusal'; message: string }
  | { kind: 'failure'; message: string };

export interface Status {
  state: 'paused' | 'running' | 'waiting' | 'ended';
  /** How many instructions have run. */
  step: number;
  stepOfMain: number;
}

export interface View extends Status {
  firstStep: number;
  lastStep: number;
  /** Where syscalls and signals lie, in thousandths of the timeline. */
  marks: number[];
  /** Known once the run has been recorded to its end, wherever the view is. */
  ending: Ending | null;
  output: { startsAfresh: boolean; end: number };
  breakpoints: Hex[];
  events: RunEvent[];
  threads: { tid: number; name: string }[];
  thread: ThreadView | null;
}

export interface Ending {
  summary: string;
  message: string;
  isSuccess: boolean;
  crash: Crash | null;
}

export interface Crash {
  details: string[];
  findings: { step: number; isInstruction: boolean; text: string }[];
  cause: number;
}

export interface RunEvent {
  step: number;
  tid: number;
  kind: 'call' | 'return' | 'syscall' | 'signal' | 'task' | 'gap';
  depth: number;
  text: string;
  result: string;
}

export interface ThreadView {
  tid: number;
  disassembly: Disassembly;
  source: SourcePlace | null;
  registers: Registers;
  stack: Stack;
  map: AddressMap;
  memory: Memory;
  selection: Selection | null;
}

export interface Disassembly {
  place: string;
  focus: Hex;
  next: Hex;
  rows: { address: Hex; bytes: string; text: string; target: Hex | null; line: number; hasBreakpoint: boolean }[];
}

export interface SourcePlace {
  path: string;
  line: number;
  role: 'next' | 'caller' | 'focus' | 'none';
  withCode: number[];
  withBreakpoints: number[];
}

export interface Register {
  name: string;
  value: Hex;
  /** Null unless it has just changed. */
  was: Hex | null;
  hint: string;
}

export interface Registers {
  general: Register[];
  flags: { name: string; isSet: boolean; hasChanged: boolean }[];
  others: Register[];
}

/** What the latest motion did to some bytes: nothing, read or write. */
export type Mark = ' ' | 'r' | 'w';

export interface StackWord {
  address: Hex;
  value: Hex;
  role: 'plain' | 'variable' | 'argument' | 'saved' | 'canary' | 'return' | 'broken';
  label: string;
  hint: string;
  mark: Mark;
  pointers: string[];
}

export interface StackFrame {
  depth: number;
  function: string;
  line: string;
  address: Hex;
  isGuess: boolean;
  folded: number;
  words: (StackWord | { address: Hex; skipped: number })[];
}

export interface Stack {
  frames: StackFrame[];
  hasMore: boolean;
}

export interface Mapping {
  start: Hex;
  end: Hex;
  name: string;
  permissions: string;
  pages: number;
  cellSize: number;
  /** Each cell's first touch: ".", or r, w, x or k for the kernel. A capital has just happened. */
  cells: string;
}

export interface AddressMap {
  mappings: Mapping[];
  omitted: number;
}

export interface Memory {
  start: Hex;
  bytes: (number | null)[];
  marks: string;
}

export interface Story {
  text: string;
  step: number | null;
}

export interface Selection {
  address: Hex;
  size: number;
  name: string;
  permissions: string;
  firstTouch: Story;
  writer: Story | null;
}
