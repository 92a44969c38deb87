// The JavaScript half of the bridge, as an Emscripten library.
addToLibrary({
  $bridge__deps: ['$ENV', '$FS', '$NODERAWFS'],
  $bridge__postset: "Object.assign(ENV, process.env); FS.write = bridge.patient(FS.write);",
  $bridge: {
    bytes: null,
    // Node names an error; these are the names in the order of Linux's numbers.
    errors: `- EPERM ENOENT ESRCH EINTR EIO ENXIO E2BIG ENOEXEC EBADF ECHILD EAGAIN ENOMEM EACCES EFAULT ENOTBLK EBUSY
      EEXIST EXDEV ENODEV ENOTDIR EISDIR EINVAL ENFILE EMFILE ENOTTY ETXTBSY EFBIG ENOSPC ESPIPE EROFS EMLINK EPIPE
      EDOM ERANGE EDEADLK ENAMETOOLONG ENOLCK ENOSYS ENOTEMPTY ELOOP`.split(/\s+/),
    otherErrors: { EOVERFLOW: 75, ENOTSUP: 95, ECONNRESET: 104, EDQUOT: 122, ERR_OUT_OF_RANGE: 22 },

    errno(error) {
      if (error.code === undefined) throw error;
      const number = bridge.errors.indexOf(error.code);
      return number > 0 ? number : (bridge.otherErrors[error.code] ?? bridge.errors.indexOf('EIO'));
    },

    // Node makes a standard stream non-blocking, and the C library's writes must still wait for its reader.
    patient: (write) => (...values) => {
      for (;;) {
        try {
          return write(...values);
        } catch (error) {
          if (error.errno !== {{{ cDefs.EAGAIN }}}) throw error;
          system.sleep(1);
        }
      }
    },

    argument(address) {
      const number = {{{ makeGetValue('address', 0, 'double') }}};
      const isBytes = {{{ makeGetValue('address', 12, 'u32') }}};
      return isBytes ? Buffer.from(HEAPU8.buffer, {{{ makeGetValue('address', 8, 'u32') }}}, number) : number;
    },
  },

  rex64_node_call__deps: ['$bridge', '$UTF8ToString'],
  rex64_node_call__sig: 'dppp',
  rex64_node_call: (name, first, count) => {
    const values = [];
    for (let i = 0; i < count; ++i) values.push(bridge.argument(first + 16 * i));
    try {
      let answer = system[UTF8ToString(name)](...values) ?? 0;
      if (Array.isArray(answer)) answer = Buffer.from(BigInt64Array.from(answer, BigInt).buffer);
      if (!Buffer.isBuffer(answer)) return Number(answer);
      bridge.bytes = answer;
      return answer.length;
    } catch (error) {
      return -bridge.errno(error);
    }
  },

  rex64_node_take_bytes__deps: ['$bridge'],
  rex64_node_take_bytes__sig: 'vp',
  rex64_node_take_bytes: (destination) => HEAPU8.set(bridge.bytes, destination),

  // The C library only asks whether to buffer by lines, and Emscripten's own answer throws for a standard stream.
  __syscall_ioctl__deps: [],
  __syscall_ioctl: (fd, request, rest) => -{{{ cDefs.ENOTTY }}},

  rex64_node_descriptor__deps: ['$FS'],
  rex64_node_descriptor__sig: 'ii',
  rex64_node_descriptor: (fd) => FS.getStream(fd).nfd,
});
