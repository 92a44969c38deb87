// What all panels share: a title, a body that scrolls, and rows that the arrow keys reach.
import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { count } from '../format.ts';
import type { PanelName } from '../link.ts';
import type { Store } from '../store.ts';

interface PanelProps {
  store: Store;
  name: PanelName;
  title: string;
  /** These go beside the title. */
  tools?: ComponentChildren;
  footer?: ComponentChildren;
  /** Whenever this changes, the body scrolls to its element of class "anchor". */
  anchor?: unknown;
  onKeyDown?: (event: KeyboardEvent) => void;
  children: ComponentChildren;
}

function revealAnchor(body: HTMLElement): void {
  const anchor = body.querySelector<HTMLElement>('.anchor');
  if (!anchor) return;
  const margin = Math.min(anchor.offsetHeight, body.clientHeight / 4);
  const top = anchor.offsetTop - body.scrollTop;
  const isInView = top >= Math.min(margin, anchor.offsetTop) && top + anchor.offsetHeight + margin <= body.clientHeight;
  if (!isInView) body.scrollTop = anchor.offsetTop - body.clientHeight / 3;
}

/** A panel is one stop for the Tab key, however many rows it has. */
function moveAmongRows(event: KeyboardEvent): void {
  const direction = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!direction || !(event.currentTarget instanceof HTMLElement)) return;
  const rows = [...event.currentTarget.querySelectorAll<HTMLElement>('button')];
  const focused = rows.findIndex((row) => row === event.target);
  const next = focused >= 0 ? rows[focused + direction] : (rows.find((row) => row.closest('.anchor')) ?? rows[0]);
  if (!next) return;
  event.preventDefault();
  next.focus();
}

export function Panel({ store, name, title, tools, footer, anchor, onKeyDown, children }: PanelProps) {
  const body = useRef<HTMLDivElement>(null);
  const isEnlarged = store.enlarged === name;
  useLayoutEffect(() => {
    // Measuring has to wait until every panel has changed, or each would lay the page out again.
    queueMicrotask(() => body.current && revealAnchor(body.current));
  }, [anchor, isEnlarged, store.look]);
  return (
    <section class={`panel ${name}`} aria-label={title}>
      <header>
        <h2>{title}</h2>
        <div class="tools">{tools}</div>
        <button
          class="quiet"
          aria-label={`${isEnlarged ? 'Shrink' : 'Enlarge'} ${title}`}
          title={isEnlarged ? 'Show all panels' : 'Show only this panel'}
          onClick={() => store.update({ enlarged: isEnlarged ? undefined : name })}
        >
          <svg viewBox="0 0 16 16" aria-hidden="true">
            <path d={isEnlarged ? 'M3 9.5h3.5V13M13 6.5H9.5V3' : 'M3 8.5V13h4.5M13 7.5V3H8.5'} />
          </svg>
        </button>
      </header>
      <div class="body" ref={body} tabIndex={name === 'terminal' ? -1 : 0} onKeyDown={onKeyDown ?? moveAmongRows}>
        {children}
      </div>
      {footer && <footer>{footer}</footer>}
    </section>
  );
}

/** A field for a symbol, an address or a register. */
export function PlaceField({ label, go }: { label: string; go: (place: string) => void }) {
  const submit = (event: KeyboardEvent) => {
    if (event.key !== 'Enter' || !(event.target instanceof HTMLInputElement)) return;
    const place = event.target.value.trim();
    event.target.closest('section')?.querySelector<HTMLElement>('.body')?.focus();
    if (place) go(/^\d[\da-f]*$/i.test(place) ? `0x${place}` : place);
  };
  return (
    <input
      type="text"
      aria-label={label}
      placeholder="Go to…"
      title="A symbol, an address or a register"
      spellcheck={false}
      autocapitalize="off"
      onKeyDown={submit}
    />
  );
}

/** Leads to just before the instruction with this number. */
export function StepLink({ store, step }: { store: Store; step: number }) {
  return (
    <button class="link" onClick={() => store.goTo(Math.max(step - 1, 0))}>
      step {count(step)}
    </button>
  );
}
