// A debugger's socket and process. Node has those only with an event loop, so a worker runs one and we wait for it.
/* global system */
Object.assign(system, (() => {
  const threads = require('node:worker_threads');

  // This runs in the worker, and sees none of the names around it.
  function work() {
    const { port, bell } = require('node:worker_threads').workerData;
    const server = require('node:net').createServer({ noDelay: true });
    const callers = [];
    let connection = null;
    let hasEnded = false;
    let status = null;
    let lookAgain = () => {};

    // Gives the first answer of `look` that is not null, or null when the time is up.
    const awaited = (milliseconds, look) => new Promise((resolve) => {
      const timer = setTimeout(() => finish(null), milliseconds);
      const finish = (answer) => {
        clearTimeout(timer);
        lookAgain = () => {};
        resolve(answer);
      };
      lookAgain = () => {
        const answer = look();
        if (answer !== null) finish(answer);
      };
      lookAgain();
      if (milliseconds === 0) finish(null);
    });

    server.on('connection', (socket) => {
      callers.push(socket.on('error', () => {}).on('readable', () => lookAgain()).on('close', () => lookAgain()));
      lookAgain();
    });

    const requests = {
      listen: (address) => new Promise((resolve, reject) => {
        server.once('error', reject).listen(address, () => resolve(server.address().port));
      }),
      stopListening() {
        server.close();
        for (const socket of callers.splice(0)) socket.destroy();
      },
      async accept(milliseconds) {
        connection = await awaited(milliseconds, () => callers.shift() ?? null);
        hasEnded = false;
        return connection !== null;
      },
      async receive(milliseconds) {
        const bytes = await awaited(milliseconds, () => {
          hasEnded = !connection || connection.destroyed;
          return hasEnded ? '' : connection.read();
        });
        if (hasEnded) throw { code: 'EPIPE' };
        return bytes ?? new Uint8Array();
      },
      send: (bytes) => new Promise((resolve) => (connection ? connection.write(bytes, () => resolve()) : resolve())),
      hangUp: () => void connection?.destroy(),
      start: (program, ...words) => new Promise((resolve, reject) => {
        require('node:child_process').spawn(program, words, { stdio: [0, 1, 2] })
          .on('spawn', resolve).on('error', reject).on('exit', (code, signal) => {
            status = code ?? 128 + require('node:os').constants.signals[signal];
            lookAgain();
          });
      }),
      async status(milliseconds) {
        if (await awaited(milliseconds, () => status) === null) throw { code: 'EAGAIN' };
        return status;
      },
    };

    port.on('message', async ([name, ...values]) => {
      try {
        port.postMessage({ answer: await requests[name](...values) });
      } catch ({ code }) {
        port.postMessage({ code });
      }
      Atomics.store(bell, 0, 1);
      Atomics.notify(bell, 0);
    });
  }

  const bell = new Int32Array(new SharedArrayBuffer(4));
  let port = null;

  function ask(...request) {
    if (!port) {
      const { port1, port2 } = new threads.MessageChannel();
      const options = { eval: true, workerData: { port: port2, bell }, transferList: [port2] };
      new threads.Worker(`(${work})()`, options).unref();
      port = port1;
    }
    Atomics.store(bell, 0, 0);
    port.postMessage(request);
    while (Atomics.load(bell, 0) === 0) Atomics.wait(bell, 0, 0);
    const { answer, code } = threads.receiveMessageOnPort(port).message;
    if (code) throw { code };
    return answer;
  }

  return {
    listenOnLoopback: (number) => ask('listen', { host: '127.0.0.1', port: number }),
    listenAtPath: (path) => ask('listen', { path: String(path) }),
    stopListening: () => ask('stopListening'),
    acceptDebugger: (milliseconds) => ask('accept', milliseconds),
    receiveFromDebugger: (milliseconds) => Buffer.from(ask('receive', milliseconds)),
    // Posting the view itself would copy all of our memory.
    sendToDebugger: (bytes) => ask('send', new Uint8Array(bytes)),
    hangUpOnDebugger: () => ask('hangUp'),
    startDebugger(...command) {
      process.on('SIGINT', () => {});
      ask('start', ...command.map(String));
    },
    forgetDebugger: () => void process.removeAllListeners('SIGINT'),
    debuggerStatus: (milliseconds) => ask('status', milliseconds),
    runQuietly(...command) {
      const [program, ...words] = command.map(String);
      const { error, status } = require('node:child_process').spawnSync(program, words, { stdio: 'ignore' });
      if (error) throw error;
      return status ?? 1;
    },
  };
})());
