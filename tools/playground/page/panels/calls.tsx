// Calls, syscalls and signals before and after the current step.
import { classes } from '../format.ts';
import type { View } from '../protocol.ts';
import type { Store } from '../store.ts';
import { Panel } from './panel.tsx';

const deepestIndent = 12;

function Rows({ store, view }: { store: Store; view: View }) {
  const { events } = view;
  const latest = events.findLastIndex(({ step }) => step <= view.step);
  const showsThreads = events.some(({ tid }) => tid !== events[0]?.tid);
  const shallowest = Math.max(
    Math.min(...events.map(({ depth }) => depth)),
    (events[latest]?.depth ?? 0) - deepestIndent,
  );
  return events.map(({ step, tid, kind, depth, text, result }, index) => (
    <button
      key={`${step} ${kind} ${depth} ${tid} ${text}`}
      class={classes(
        'row',
        kind,
        index > latest && 'future',
        index === Math.max(latest, 0) && 'anchor',
        index === latest && 'latest',
      )}
      tabIndex={-1}
      title={`step ${step}, thread ${tid}\n${text}${result}`}
      onClick={() => store.goTo(kind === 'syscall' || kind === 'call' ? step - 1 : step)}
    >
      <span class="address">{step}</span>{' '}
      <span
        class="text"
        style={{ paddingLeft: `${1.5 * Math.min(Math.max(depth - shallowest, 0), deepestIndent + 2)}ch` }}
      >
        {kind === 'return' && '↩ '}
        {text}
        <span class="result">{result}</span>
      </span>
      {showsThreads && tid !== events[index - 1]?.tid && <span class="thread">{tid}</span>}
    </button>
  ));
}

export function CallsPanel({ store }: { store: Store }) {
  const { view } = store;
  const tools = (
    <label title="Show the calls inside the C library too, and those of programs without symbols">
      <input
        type="checkbox"
        checked={store.look.showsLibraries}
        onChange={({ currentTarget }) => store.changeLook({ showsLibraries: currentTarget.checked })}
      />
      libraries
    </label>
  );
  return (
    <Panel store={store} name="calls" title="Calls and syscalls" tools={tools} anchor={view?.step}>
      {view && <Rows store={store} view={view} />}
    </Panel>
  );
}
