// What the host asks of Node. Paths are Buffers, so that names need not be UTF-8; flags are Linux's.
/* exported system */
const system = (() => {
  const fs = require('node:fs');
  const os = require('node:os');
  const isLinux = process.platform === 'linux';
  const exactly = { bigint: true };
  const asBytes = { encoding: 'buffer' };
  const billion = 1000000000n;

  const openFlags = {
    O_WRONLY: 0o1, O_RDWR: 0o2, O_CREAT: 0o100, O_EXCL: 0o200, O_TRUNC: 0o1000, O_NONBLOCK: 0o4000, O_DSYNC: 0o10000,
    O_DIRECTORY: 0o200000, O_NOFOLLOW: 0o400000, O_SYNC: 0o4000000, O_APPEND: 0o2000,
  };
  const pathOnly = 0o10000000; // Node has no name for O_PATH, but passes it on.

  function hostFlags(flags) {
    let result = fs.constants.O_NOCTTY | fs.constants.O_NONBLOCK | (isLinux ? flags & pathOnly : 0);
    for (const [name, bit] of Object.entries(openFlags)) result |= flags & bit ? fs.constants[name] : 0;
    return result;
  }

  const creationMask = process.umask(0o777);
  process.umask(creationMask);

  // A mode comes with the guest's own mask applied.
  function creating(mode, create) {
    if (!(mode & creationMask)) return create();
    process.umask(0);
    try {
      return create();
    } finally {
      process.umask(creationMask);
    }
  }

  // Node sets times only to about a microsecond. The exact one holds for this run, or until the file changes.
  const exactTimes = new Map();
  const identity = (status) => `${status.dev}:${status.ino}`;

  function settingTimes(setTimes, statusOf) {
    return (file, accessed, accessedFraction, modified, modifiedFraction) => {
      // Node takes a negative number for the present, but not such a string.
      setTimes(file, `${accessed + accessedFraction / 1e9}`, `${modified + modifiedFraction / 1e9}`);
      const status = statusOf(file, exactly);
      const wanted = BigInt(modified) * billion + BigInt(modifiedFraction);
      const isRounded = wanted !== status.mtimeNs && Math.abs(Number(wanted - status.mtimeNs)) < 10000;
      exactTimes.delete(identity(status));
      if (isRounded) exactTimes.set(identity(status), { stored: status.mtimeNs, wanted });
    };
  }

  function statusWords(status) {
    const exact = exactTimes.get(identity(status));
    const modified = exact?.stored === status.mtimeNs ? exact.wanted : status.mtimeNs;
    const time = (nanoseconds) => {
      const fraction = ((nanoseconds % billion) + billion) % billion;
      return [(nanoseconds - fraction) / billion, fraction];
    };
    return [status.dev, status.ino, status.mode, status.nlink, status.uid, status.gid, status.rdev, status.size,
      status.blksize, status.blocks, ...time(status.atimeNs), ...time(modified), ...time(status.ctimeNs)];
  }

  const terminated = (strings) => Buffer.concat(strings.flatMap((string) => [Buffer.from(string), Buffer.alloc(1)]));
  const standardStream = (fd) => process[['stdin', 'stdout', 'stderr'][fd]];

  // A full pipe must not stop the other guests. Linux can open it anew, which leaves it blocking for other writers.
  const outputs = new Map();
  function withoutBlocking(fd) {
    if ((fd !== 1 && fd !== 2) || outputs.has(fd)) return outputs.get(fd) ?? fd;
    outputs.set(fd, fd);
    try {
      if (fs.fstatSync(fd).isFIFO()) outputs.set(fd, fs.openSync(`/proc/self/fd/${fd}`, hostFlags(openFlags.O_WRONLY)));
    } catch {
      // It stays as it is.
    }
    return outputs.get(fd);
  }

  const position = (offset) => (offset < 0 ? null : offset);
  const id = (owner) => owner | 0; // ~0 is -1.
  const sleeper = new Int32Array(new SharedArrayBuffer(4));

  return {
    open: (path, flags, mode) => creating(mode, () => fs.openSync(path, hostFlags(flags), mode)),
    close: fs.closeSync,
    read: (fd, offset, ...pieces) => fs.readvSync(fd, pieces, position(offset)),
    write: (fd, offset, ...pieces) => fs.writevSync(withoutBlocking(fd), pieces, position(offset)),
    truncate: fs.ftruncateSync,
    sync: fs.fsyncSync,
    fileStatus: (fd) => statusWords(fs.fstatSync(fd, exactly)),
    setFileMode: fs.fchmodSync,
    setFileOwner: (fd, user, group) => fs.fchownSync(fd, id(user), id(group)),
    setFileTimes: settingTimes(fs.futimesSync, fs.fstatSync),

    // The flags and the offset of a standard stream. Only Linux tells them.
    inheritedState(fd) {
      try {
        const [, offset, flags] = /pos:\s*(\d+)\s*flags:\s*(\d+)/.exec(fs.readFileSync(`/proc/self/fdinfo/${fd}`));
        return [parseInt(flags, 8) & (openFlags.O_WRONLY | openFlags.O_RDWR | openFlags.O_APPEND), offset];
      } catch {
        return fd === 0 ? [0, 0] : [openFlags.O_WRONLY, fs.fstatSync(fd).size];
      }
    },
    // Making the stream has that effect, which Node undoes as it exits.
    stopBlocking: (fd) => void standardStream(fd),
    isTerminal: (fd) => require('node:tty').isatty(fd),
    setRawMode: (isRaw) => void process.stdin.setRawMode?.(isRaw !== 0),
    windowSize: () => [process.stdout, process.stderr].find((stream) => stream.isTTY)?.getWindowSize() ?? [0, 0],

    status: (path) => statusWords(fs.lstatSync(path, exactly)),
    volumeStatus(path) {
      const volume = fs.statfsSync(path, exactly);
      return [volume.bsize, volume.blocks, volume.bfree, volume.bavail, volume.files, volume.ffree];
    },
    list: (path) => terminated(fs.readdirSync(path, asBytes)),
    realPath: (path) => fs.realpathSync.native(path, asBytes),
    readLink: (path) => fs.readlinkSync(path, asBytes),
    checkAccess: fs.accessSync,
    makeDirectory: (path, mode) => creating(mode, () => fs.mkdirSync(path, mode)),
    makeSymbolicLink: fs.symlinkSync,
    link: fs.linkSync,
    rename: fs.renameSync,
    removeFile: fs.unlinkSync,
    removeDirectory: fs.rmdirSync,
    setMode: fs.chmodSync,
    setOwner: (path, user, group) => fs.lchownSync(path, id(user), id(group)),
    setTimes: settingTimes(fs.lutimesSync, fs.lstatSync),
    creationMask: () => creationMask,

    realtime: () => [BigInt(Math.round((performance.timeOrigin + performance.now()) * 1000)) * 1000n],
    monotonic: () => [process.hrtime.bigint()],
    processorTime() {
      const { user, system: kernel } = process.cpuUsage();
      return [(user + kernel) * 1000];
    },
    sleep: (milliseconds) => void Atomics.wait(sleeper, 0, 0, milliseconds),
    fillRandom: (bytes) => void require('node:crypto').randomFillSync(bytes),
    environment: () => terminated(Object.entries(process.env).map(([name, value]) => `${name}=${value}`)),
    identity: () => [process.pid, process.ppid, process.geteuid?.() ?? 1000, process.getegid?.() ?? 1000],
    hostName: () => Buffer.from(os.hostname()),
    freeMemory: os.freemem,

    // Node catches or ignores some signals for itself, until the last listener has gone.
    dieBy(name) {
      const signal = name.toString();
      const listener = () => {};
      if (signal !== 'SIGKILL') process.on(signal, listener).off(signal, listener);
      process.kill(process.pid, signal);
    },
  };
})();
