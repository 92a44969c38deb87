// The top bar: what runs, and how the page looks.
import { useState } from 'preact/hooks';
import { catalogue } from './assets.ts';
import { commands, keyName, leaveField } from './commands.ts';
import { panelNames } from './link.ts';
import type { Store } from './store.ts';

function ProgramPicker({ store }: { store: Store }) {
  const isOwn = store.uploads.length > 0;
  return (
    <>
      <select
        aria-label="Example"
        value={isOwn ? '' : store.scene.example}
        onChange={({ currentTarget }) => store.openExample(currentTarget.value)}
      >
        {isOwn && (
          <option value="" disabled>
            {store.uploads.map((file) => file.name).join(', ')}
          </option>
        )}
        {catalogue.examples.map(({ name, summary }) => (
          <option key={name} value={name}>
            {name}: {summary}
          </option>
        ))}
      </select>
      <label
        class="button"
        title="Or drop them anywhere: a program, with its sources and data. They stay on this page."
      >
        Open files…
        <input
          type="file"
          multiple
          class="unseen"
          onChange={({ currentTarget }) => {
            store.openFiles([...(currentTarget.files ?? [])]);
            currentTarget.value = '';
          }}
        />
      </label>
    </>
  );
}

/** The fields hold what is being typed, and the scene what was last submitted. */
function Invocation({ store }: { store: Store }) {
  const [args, setArgs] = useState(store.scene.args);
  const [input, setInput] = useState(store.scene.input);
  const isEdited = args !== store.scene.args || input !== store.scene.input;
  const submit = (event: Event) => {
    event.preventDefault();
    store.restart({ args, input });
    leaveField();
  };
  return (
    <form class="invocation" onSubmit={submit}>
      <input
        type="text"
        aria-label="Arguments"
        placeholder="Arguments"
        spellcheck={false}
        autocapitalize="off"
        value={args}
        onInput={({ currentTarget }) => setArgs(currentTarget.value)}
      />
      <textarea
        aria-label="Input"
        placeholder="Input"
        title="Standard input. Without it, the program reads the terminal."
        rows={1}
        spellcheck={false}
        value={input}
        onInput={({ currentTarget }) => setInput(currentTarget.value)}
      />
      <button class={isEdited ? 'primary' : ''} disabled={!isEdited}>
        Apply
      </button>
    </form>
  );
}

function Choice({ label, isOn, set }: { label: string; isOn: boolean; set: (isOn: boolean) => void }) {
  return (
    <label>
      <input type="checkbox" checked={isOn} onChange={({ currentTarget }) => set(currentTarget.checked)} />
      {label}
    </label>
  );
}

function ViewMenu({ store }: { store: Store }) {
  const { look } = store;
  const isDark = look.theme ? look.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  const showPanel = (name: string, isOn: boolean) => {
    store.changeLook({ panels: panelNames.filter((each) => (each === name ? isOn : look.panels.includes(each))) });
  };
  return (
    <div id="view-menu" popover="auto" class="menu">
      <Choice label="Dark" isOn={isDark} set={(isOn) => store.changeLook({ theme: isOn ? 'dark' : 'light' })} />
      <Choice
        label="Large text, for a projector"
        isOn={look.isLarge}
        set={(isLarge) => store.changeLook({ isLarge })}
      />
      <Choice
        label="Intel syntax"
        isOn={look.syntax === 'intel'}
        set={(isOn) => store.changeLook({ syntax: isOn ? 'intel' : 'att' })}
      />
      <fieldset>
        <legend>Panels</legend>
        {panelNames.map((name) => (
          <Choice key={name} label={name} isOn={look.panels.includes(name)} set={(isOn) => showPanel(name, isOn)} />
        ))}
      </fieldset>
    </div>
  );
}

function Help() {
  return (
    <div id="help" popover="auto" class="menu">
      <p>
        This is an x86-64 Linux computer that runs in your browser. Pick an example, or drop a program of your own with
        its source files. Nothing leaves this page.
      </p>
      <p>
        Click a line's number to set a breakpoint, a call to go to it, and any byte or stack word to ask who wrote it.
      </p>
      <dl class="keys">
        {commands.flatMap(({ keys, help }) => [
          <dt key={keys[0]}>
            {keys.map((key) => (
              <kbd key={key}>{keyName(key)}</kbd>
            ))}
          </dt>,
          <dd key={help}>{help}</dd>,
        ])}
        <dt>
          <kbd>↑</kbd>
          <kbd>↓</kbd>
          <kbd>Enter</kbd>
        </dt>
        <dd>Choose a row of the panel that has the focus</dd>
        <dt>
          <kbd>Shift+Tab</kbd>
        </dt>
        <dd>Leave the terminal</dd>
      </dl>
    </div>
  );
}

function CopyLink({ store }: { store: Store }) {
  const [copied, setCopied] = useState('');
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(store.link);
      setCopied(store.link);
    } catch {
      store.update({ notice: 'the browser allows no copying here; the address bar holds the same link' });
    }
  };
  const isOwn = store.uploads.length > 0;
  return (
    <button disabled={isOwn} title={isOwn ? 'A link cannot hold your files' : ''} onClick={() => void copy()}>
      {copied !== '' && copied === store.link ? 'Copied' : 'Copy link'}
    </button>
  );
}

export function Header({ store }: { store: Store }) {
  const { example, args, input } = store.scene;
  return (
    <header class="bar">
      <h1>
        rex64 <span>playground</span>
      </h1>
      <ProgramPicker store={store} />
      <Invocation key={JSON.stringify([example, args, input])} store={store} />
      <CopyLink store={store} />
      <button popovertarget="view-menu">View</button>
      <ViewMenu store={store} />
      <button popovertarget="help">Help</button>
      <Help />
    </header>
  );
}
