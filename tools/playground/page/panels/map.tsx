// The address space, as squares for pages.
import { count, digits, distance, offsetBy } from '../format.ts';
import type { Mapping } from '../protocol.ts';
import type { Store } from '../store.ts';
import { Panel } from './panel.tsx';

const pageSize = 4096;
const touches = { x: 'run', r: 'read', w: 'written', k: 'loaded' };

function cellClass(letter: string): string {
  if (letter === '.') return '';
  return letter === letter.toLowerCase() ? letter : `${letter.toLowerCase()} fresh`;
}

function Region({ store, mapping }: { store: Store; mapping: Mapping }) {
  const { start, end, name, permissions, pages, cellSize, cells } = mapping;
  const selection = store.view?.thread?.selection;
  const chosen = selection ? Math.floor(distance(start, selection.address) / cellSize) : -1;
  const choose = (index: number) => store.send({ verb: 'showMemory', place: offsetBy(start, index * cellSize) });
  const scale = cellSize > pageSize ? `, ${count(cellSize / pageSize)} to a square` : '';
  return (
    <div class="region" title={`${name}\n${start}-${end}, ${count(pages)} pages${scale}`}>
      <button class="row" tabIndex={-1} onClick={() => choose(0)}>
        <span class="permissions">{permissions}</span> <span class="text">{name}</span>{' '}
        <span class="address">{digits(start)}</span>
      </button>
      <div
        class="cells"
        onClick={({ currentTarget, target }) => {
          const index = [...currentTarget.children].findIndex((cell) => cell === target);
          if (index >= 0) choose(index);
        }}
      >
        {Array.from(cells, (letter, index) => (
          <i class={index === chosen ? `${cellClass(letter)} chosen` : cellClass(letter)} />
        ))}
      </div>
    </div>
  );
}

export function MapPanel({ store }: { store: Store }) {
  const map = store.view?.thread?.map;
  const legend = (
    <div class="legend" title="How each page was first touched. A grey one has not been, and takes no memory yet.">
      first
      {Object.entries(touches).map(([letter, word]) => (
        <span key={letter} class="cells">
          <i class={letter} /> {word}
        </span>
      ))}
    </div>
  );
  return (
    <Panel store={store} name="pages" title="Pages" footer={legend}>
      {map?.mappings.map((mapping) => (
        <Region key={mapping.start} store={store} mapping={mapping} />
      ))}
      {map && map.omitted > 0 && <div class="row gap">⋯ {count(map.omitted)} mappings in the middle are left out</div>}
    </Panel>
  );
}
