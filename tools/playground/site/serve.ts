// Serves a folder on loopback: node site/serve.ts FOLDER PORT. With port 0 it takes any that is free.
import { context } from 'esbuild';

const [servedir = '', port = ''] = process.argv.slice(2);
const server = await (await context({})).serve({ servedir, host: '127.0.0.1', port: Number(port) });
console.log(`The playground is at http://127.0.0.1:${server.port}/`);
