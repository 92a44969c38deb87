"""Runs a command on a pseudo-terminal, and prints what appears there.

Usage: terminal.py PROMPT LINE... -- COMMAND...
Each LINE is typed once PROMPT has appeared again; Ctrl-D follows the last. With no PROMPT, all is typed ahead.
"""

import os
import pty
import subprocess
import sys
import termios

split = sys.argv.index("--")
prompt = sys.argv[1].encode()
keys = [line.encode() + b"\n" for line in sys.argv[2:split]] + [b"\x04"]

master, slave = pty.openpty()
modes = termios.tcgetattr(slave)
modes[1] &= ~termios.OPOST
modes[3] &= ~termios.ECHO
termios.tcsetattr(slave, termios.TCSANOW, modes)
while keys and not prompt:
    os.write(master, keys.pop(0))
with subprocess.Popen(sys.argv[split + 1:], stdin=slave, stdout=slave, stderr=slave):
    os.close(slave)
    shown = b""
    try:
        while text := os.read(master, 4096):
            shown += text
            if keys and shown.endswith(prompt):
                os.write(master, keys.pop(0))
    except OSError:  # Linux says EIO when the command has ended.
        pass
sys.stdout.buffer.write(shown)
