// Bytes, and the story of the chosen ones.
import { findWriter } from '../commands.ts';
import { CommandButton } from '../controls.tsx';
import { classes, digits, distance, offsetBy } from '../format.ts';
import type { Memory, Selection, Story } from '../protocol.ts';
import type { Store } from '../store.ts';
import { Panel, PlaceField, StepLink } from './panel.tsx';

const rowSize = 8;
const rowsPerTurn = 24;
const keyOffsets: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -rowSize, ArrowDown: rowSize };

function letterOf(byte: number | null): string {
  return byte !== null && byte >= 0x20 && byte < 0x7f ? String.fromCharCode(byte) : '·';
}

/** The offset that the panel scrolls to. */
function offsetOfInterest(memory: Memory, selection: Selection | null): number {
  const marked = memory.marks.search(/[rw]/);
  return selection ? distance(memory.start, selection.address) : marked >= 0 ? marked : memory.bytes.length / 4;
}

function Rows({ store, memory, selection }: { store: Store; memory: Memory; selection: Selection | null }) {
  const chosen = selection ? distance(memory.start, selection.address) : Infinity;
  const anchorRow = Math.floor(offsetOfInterest(memory, selection) / rowSize);
  return Array.from({ length: memory.bytes.length / rowSize }, (_, row) => {
    const start = row * rowSize;
    const bytes = memory.bytes.slice(start, start + rowSize);
    return (
      <div class={classes('row', row === anchorRow && 'anchor')}>
        <span class="address">{digits(offsetBy(memory.start, start))}</span>
        {bytes.map((byte, column) => {
          const offset = start + column;
          const isChosen = offset >= chosen && offset < chosen + (selection?.size ?? 0);
          const mark = memory.marks[offset];
          return (
            <span
              class={classes(
                'byte',
                !byte && 'zero',
                mark === 'w' && 'changed',
                mark === 'r' && 'read',
                isChosen && 'chosen',
              )}
              onClick={() => store.send({ verb: 'showMemory', place: offsetBy(memory.start, offset) })}
            >
              {byte?.toString(16).padStart(2, '0') ?? '--'}
            </span>
          );
        })}
        <span class="letters">{bytes.map(letterOf).join('')}</span>
      </div>
    );
  });
}

function Told({ store, story }: { store: Store; story: Story }) {
  return (
    <p>
      {story.text} {story.step !== null && <StepLink store={store} step={story.step} />}
    </p>
  );
}

function Chosen({ store, selection }: { store: Store; selection: Selection }) {
  return (
    <div class="selection" aria-live="polite">
      <div class="question">
        <span class="text" title={selection.name}>
          <b>{selection.address}</b> {selection.name}
        </span>
        <CommandButton store={store} command={findWriter} />
      </div>
      {store.isSearching ? (
        <p>Searching the run…</p>
      ) : (
        <Told store={store} story={selection.writer ?? selection.firstTouch} />
      )}
    </div>
  );
}

export function MemoryPanel({ store }: { store: Store }) {
  const thread = store.view?.thread;
  const selection = thread?.selection ?? null;
  const centre = thread && offsetBy(thread.memory.start, offsetOfInterest(thread.memory, selection));
  const show = (place: string) => store.send({ verb: 'showMemory', place });
  const moveSelection = (event: KeyboardEvent) => {
    const offset = keyOffsets[event.key];
    if (offset === undefined || !centre) return;
    event.preventDefault();
    show(offsetBy(centre, selection ? offset : 0));
  };
  const turn = (label: string, sign: string, rows: number) => (
    <button class="quiet" aria-label={label} title={label} onClick={() => store.send({ verb: 'scrollMemory', rows })}>
      {sign}
    </button>
  );
  const tools = thread && (
    <>
      <span class="subject">{selection?.permissions ?? 'click a byte'}</span>
      {turn('Lower addresses', '↑', -rowsPerTurn)}
      {turn('Higher addresses', '↓', rowsPerTurn)}
      <PlaceField label="Go to memory" go={show} />
    </>
  );
  return (
    <Panel
      store={store}
      name="memory"
      title="Memory"
      tools={tools}
      anchor={`${centre ?? ''} ${selection?.writer?.text ?? ''}`}
      onKeyDown={moveSelection}
      footer={selection && <Chosen store={store} selection={selection} />}
    >
      {thread && <Rows store={store} memory={thread.memory} selection={selection} />}
    </Panel>
  );
}
