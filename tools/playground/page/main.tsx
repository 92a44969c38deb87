// The page's entry point.
import '@xterm/xterm/css/xterm.css';
import './style/base.css';
import './style/layout.css';
import './style/panels.css';
import { render } from 'preact';
import { App } from './app.tsx';
import { handleKey } from './commands.ts';
import { Store } from './store.ts';

const root = document.documentElement;

const store: Store = new Store(() => render(<App store={store} />, document.body));

addEventListener('resize', () => store.update({}));
addEventListener('hashchange', () => store.followLink());
addEventListener('keydown', (event) => handleKey(store, event));
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => store.screen.fit());

addEventListener('dragover', (event) => {
  if (!event.dataTransfer?.types.includes('Files')) return;
  event.preventDefault();
  root.classList.add('dropping');
});
addEventListener('dragleave', () => root.classList.remove('dropping'));
addEventListener('drop', (event) => {
  root.classList.remove('dropping');
  if (!event.dataTransfer?.types.includes('Files')) return;
  event.preventDefault();
  store.openFiles([...event.dataTransfer.files]);
});

document.body.replaceChildren();
store.followLink();
