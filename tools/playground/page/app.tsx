// The whole screen: two bars, and columns of two panels each.
import type { JSX } from 'preact';
import { Controls } from './controls.tsx';
import { classes } from './format.ts';
import { Header } from './header.tsx';
import type { PanelName } from './link.ts';
import { CallsPanel } from './panels/calls.tsx';
import { CrashPanel } from './panels/crash.tsx';
import { DisassemblyPanel } from './panels/disassembly.tsx';
import { MapPanel } from './panels/map.tsx';
import { MemoryPanel } from './panels/memory.tsx';
import { RegistersPanel } from './panels/registers.tsx';
import { SourcePanel } from './panels/source.tsx';
import { StackPanel } from './panels/stack.tsx';
import { TerminalPanel } from './panels/terminal.tsx';
import type { Store } from './store.ts';

const columns: PanelName[][] = [
  ['source', 'terminal'],
  ['disassembly', 'calls'],
  ['registers', 'map'],
  ['stack', 'memory'],
];

// A shell has no source to show, and its syscalls are what there is to see.
const interactiveColumns: PanelName[][] = [['terminal', 'calls'], ['disassembly'], ...columns.slice(2)];

const panels: Record<PanelName, (props: { store: Store }) => JSX.Element> = {
  source: SourcePanel,
  terminal: TerminalPanel,
  disassembly: DisassemblyPanel,
  calls: CallsPanel,
  registers: RegistersPanel,
  map: MapPanel,
  stack: StackPanel,
  memory: MemoryPanel,
};

export function App({ store }: { store: Store }) {
  const hasReport = store.showsReport && Boolean(store.view?.ending?.crash);
  const isShown = (name: PanelName) => {
    if (store.enlarged) return name === store.enlarged;
    return store.look.panels.includes(name) || (name === 'calls' && hasReport);
  };
  const shown = (store.isInteractive ? interactiveColumns : columns).map((names) => names.filter(isShown));
  return (
    <div class="app">
      <div class="bars">
        {!store.look.isEmbedded && <Header store={store} />}
        <Controls store={store} />
        <div class="message" role="alert">
          {(store.failure || store.notice) && <p>rex64: {store.failure || store.notice}</p>}
        </div>
      </div>
      <main class={classes('columns', store.isInteractive && 'interactive')}>
        {shown.map(
          (names, index) =>
            names.length > 0 && (
              <div key={index} class={`column column-${index}`}>
                {names.map((name) => {
                  const Panel = name === 'calls' && hasReport ? CrashPanel : panels[name];
                  return <Panel key={name} store={store} />;
                })}
              </div>
            ),
        )}
      </main>
    </div>
  );
}
