// Flags and registers, with what has just changed.
import { classes, digits } from '../format.ts';
import type { Register, View } from '../protocol.ts';
import type { Store } from '../store.ts';
import { Panel } from './panel.tsx';

const flagMeanings: Record<string, string> = {
  CF: 'carry',
  PF: 'parity',
  AF: 'auxiliary carry',
  ZF: 'zero',
  SF: 'sign',
  DF: 'direction',
  OF: 'overflow',
};

function Row({ store, register: { name, value, was, hint } }: { store: Store; register: Register }) {
  const isPointer = hint.startsWith('→');
  return (
    <button
      class={classes('row', was && 'changed', !isPointer && 'inert')}
      tabIndex={-1}
      title={`${name} = ${value} ${hint}${was ? `\nIt was ${was}` : ''}`}
      onClick={() => isPointer && store.send({ verb: 'showMemory', place: value })}
    >
      <span class="name">{name}</span> <span class="value">{digits(value)}</span> <span class="hint">{hint}</span>
    </button>
  );
}

function ThreadPicker({ store, view }: { store: Store; view: View }) {
  return (
    <select
      aria-label="Thread"
      value={view.thread?.tid}
      onChange={({ currentTarget }) => store.send({ verb: 'selectThread', tid: Number(currentTarget.value) })}
    >
      {view.threads.map(({ tid, name }) => (
        <option key={tid} value={tid}>
          {tid} {name}
        </option>
      ))}
    </select>
  );
}

export function RegistersPanel({ store }: { store: Store }) {
  const { view } = store;
  const registers = view?.thread?.registers;
  const rows = (list: Register[] = []) => list.map((each) => <Row key={each.name} store={store} register={each} />);
  const tools = view && view.threads.length > 1 && <ThreadPicker store={store} view={view} />;
  return (
    <Panel store={store} name="registers" title="Registers" tools={tools}>
      <div class="flags">
        {registers?.flags.map(({ name, isSet, hasChanged }) => (
          <span key={name} class={classes(isSet && 'set', hasChanged && 'changed')} title={flagMeanings[name]}>
            {name} {Number(isSet)}
          </span>
        ))}
      </div>
      <div class="general">{rows(registers?.general)}</div>
      <div class="others">{rows(registers?.others)}</div>
    </Panel>
  );
}
