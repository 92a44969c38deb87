// The whole screen: two bars, and columns of panels.
import type { JSX } from 'preact';
import { Controls } from './controls.tsx';
import { classes } from './format.ts';
import { Header } from './header.tsx';
import { keepOnly } from './layout.ts';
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

const panels: Record<PanelName, (props: { store: Store }) => JSX.Element> = {
  source: SourcePanel,
  terminal: TerminalPanel,
  disassembly: DisassemblyPanel,
  calls: CallsPanel,
  registers: RegistersPanel,
  pages: MapPanel,
  stack: StackPanel,
  memory: MemoryPanel,
};

function hasReport(store: Store): boolean {
  return store.showsReport && Boolean(store.view?.ending?.crash);
}

function Place({ store, names }: { store: Store; names: PanelName[] }) {
  const front = store.recentPanels.find((name) => names.includes(name)) ?? names[0] ?? 'terminal';
  const Panel = front === 'calls' && hasReport(store) ? CrashPanel : panels[front];
  return (
    <div class={classes('place', `of-${names[0] ?? ''}`)}>
      {names.length > 1 && (
        <div class="tabs">
          {names.map((name) => (
            <button key={name} aria-pressed={name === front} onClick={() => store.bringForward(name)}>
              {name === 'calls' && hasReport(store) ? 'crash' : name}
            </button>
          ))}
        </div>
      )}
      <Panel key={front} store={store} />
    </div>
  );
}

export function App({ store }: { store: Store }) {
  const isShown = (name: PanelName) => {
    if (store.enlarged) return name === store.enlarged;
    if (name === 'source' && store.isInteractive) return false;
    return store.look.panels.includes(name) || (name === 'calls' && hasReport(store));
  };
  return (
    <div class={classes('app', store.layout.name, store.isInteractive && 'interactive')}>
      {!store.look.isEmbedded && <Header store={store} />}
      <Controls store={store} />
      <div class="message" role="alert">
        {(store.failure || store.notice) && <p>rex64: {store.failure || store.notice}</p>}
      </div>
      <main class="columns">
        {keepOnly(store.layout.columns, isShown).map((places) => (
          <div key={places[0]?.[0]} class="column">
            {places.map((names) => (
              <Place key={names[0]} store={store} names={names} />
            ))}
          </div>
        ))}
      </main>
    </div>
  );
}
