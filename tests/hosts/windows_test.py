"""windows_test.py RUN tests what is peculiar to Windows. RUN starts rex64.exe under the Wine of scripts/wine."""

import fcntl
import os
import pty
import select
import shutil
import signal
import struct
import subprocess
import sys
import tempfile
import termios
import time
import unittest
from pathlib import Path

RUN = sys.argv.pop(1)
BUSYBOX = os.path.realpath(shutil.which("busybox") or "busybox")
PYTHON = "/usr/bin/python3"
CACHE = Path(os.environ.get("REX64_CACHE", Path(__file__).parents[2] / ".cache"))
PATIENCE = 120


class InFolder(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)

    def rex64(self, *words: str, given: bytes = b"") -> bytes:
        done = subprocess.run([RUN, *words], input=given, cwd=self.folder, capture_output=True, timeout=PATIENCE)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def shell(self, script: str, *options: str, busybox: str = BUSYBOX) -> str:
        return self.rex64(*options, busybox, "sh", "-ec", script).decode()

    def start(self, *words: str) -> "subprocess.Popen[bytes]":
        process = subprocess.Popen([RUN, *words], stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=self.folder,
                                   stderr=subprocess.DEVNULL)
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process


class Streams(InFolder):
    def test_every_byte_passes_unchanged(self) -> None:
        data = (bytes(range(256)) + b"\r\n\n\x1a") * 4000
        self.assertEqual(self.rex64(BUSYBOX, "cat", given=data), data)

    def test_input_that_the_guest_does_not_read_is_left(self) -> None:
        script = '"$0" "$1" sh -c "read -r line"; cat'
        done = subprocess.run(["sh", "-c", script, RUN, BUSYBOX], input=b"one\ntwo\n", capture_output=True)
        self.assertEqual(done.stdout, b"two\n")

    def test_redirected_files_can_be_opened_by_their_names_in_dev(self) -> None:
        script = 'echo text > in; "$0" "$1" sh -c "cat /dev/stdin > /dev/stdout" < in > out'
        subprocess.run(["sh", "-c", script, RUN, BUSYBOX], cwd=self.folder, check=True)
        self.assertEqual((self.folder / "out").read_bytes(), b"text\n")

    def test_a_slow_reader_gets_everything_in_order(self) -> None:
        script = '"$0" "$1" sh -c "seq 30000; echo error >&2; echo last" 2>&1 | (sleep 2; tail -n 3)'
        done = subprocess.run(["sh", "-c", script, RUN, BUSYBOX], capture_output=True)
        self.assertEqual(done.stdout, b"30000\nerror\nlast\n")

    def test_a_closed_pipe_raises_sigpipe(self) -> None:
        process = self.start(BUSYBOX, "yes")
        assert process.stdout
        process.stdout.close()
        self.assertEqual(process.wait(PATIENCE), 128 + signal.SIGPIPE)

    def test_the_time_limit_ends_a_guest_that_waits_on_either_pipe(self) -> None:
        for applet in ("cat", "yes"):
            self.assertEqual(self.start("--timeout", "0.3", BUSYBOX, applet).wait(PATIENCE), 125)

    def test_arguments_and_own_files_are_unicode(self) -> None:
        words = ["Grüße", "日本語 🦖", 'a "b" \\', "*", ""]
        self.assertEqual(self.rex64("--status-file", "終.json", BUSYBOX, "printf", "%s|", *words).decode(),
                         "|".join(words) + "|")
        self.assertNotIn(b"\r", (self.folder / "終.json").read_bytes())


class Files(InFolder):
    def test_any_name_can_be_used(self) -> None:
        names = ["a:b", "c\\d", "e?*", "nul", "con.txt", "dot.", "space ", "é🦖", "\uf03a"]
        script = 'for name; do echo "$name" > "$name"; done; : > "$(printf "\\377")"; cat "$@"; ls | wc -l'
        output = self.rex64(BUSYBOX, "sh", "-ec", script, "sh", *names).decode()
        self.assertEqual(output.split("\n"), [*names, "10", ""])
        self.assertTrue((self.folder / "é🦖").exists())

    def test_an_open_file_can_be_removed_or_replaced(self) -> None:
        script = """mkdir d; echo 1 > d/a; echo 2 > d/b; echo 3 > c; exec 3< d/a 4< d/b
                    rm d/a; mv c d/b; cat d/b; rm d/b; rmdir d; ls -A; cat <&3; cat <&4"""
        self.assertEqual(self.shell(script), "3\n1\n2\n")

    def test_a_running_program_can_be_removed(self) -> None:
        self.assertEqual(self.shell(f"cp {BUSYBOX} rm; ./rm rm; ls -A; echo gone"), "gone\n")

    def test_links_and_fifos_outlast_a_run(self) -> None:
        self.shell("echo text > file; ln -s file link; ln -s 'no:such' dangling; mkfifo fifo")
        output = self.shell("readlink dangling; stat -c %F link fifo; cat link > fifo & cat fifo; wait")
        self.assertEqual(output, "no:such\nsymbolic link\nfifo\ntext\n")

    def test_modes_last_for_a_run_and_are_then_inferred(self) -> None:
        listing = "stat -c %a script text locked"
        script = "echo '#!/bin/sh' > script; echo a > text; : > locked; chmod 750 text; chmod 400 locked; "
        self.assertEqual(self.shell(script + listing).split(), ["644", "750", "400"])
        self.assertEqual(self.shell(listing + "; rm -f locked").split(), ["755", "644", "444"])

    def test_locks_hold_between_runs_and_hinder_no_reader(self) -> None:
        (self.folder / "file").write_text("0123456789")
        opening = "import fcntl, sys; f = open('file', 'r+')\n"
        holder = self.start(PYTHON, "-Sc", opening + """fcntl.lockf(f, fcntl.LOCK_EX, 9)
fcntl.lockf(f, fcntl.LOCK_UN, 3, 3); fcntl.flock(f, fcntl.LOCK_SH); print(flush=True); sys.stdin.read()""")
        assert holder.stdout
        holder.stdout.readline()
        output = self.rex64(PYTHON, "-Sc", opening + """def gets(call, kind, *place):
    try: return call(f, kind | fcntl.LOCK_NB, *place) or 1
    except BlockingIOError: return 0
print(f.read(), *[gets(fcntl.lockf, fcntl.LOCK_SH, 1, at) for at in range(10)], sep="")
print(gets(fcntl.flock, fcntl.LOCK_SH), gets(fcntl.flock, fcntl.LOCK_EX))""")
        self.assertEqual(output, b"01234567890001110001\n1 0\n")

    def test_unix_links_stay_in_a_root_and_spare_their_targets(self) -> None:
        root = self.folder / "root"
        (root / "real").mkdir(parents=True)
        shutil.copy(BUSYBOX, root / "busybox")
        (root / "real/file").write_text("inside\n")
        (self.folder / "secret").write_text("secret\n")
        links = {"alias": "real", "up": "..", "top": "/", "relative": "../secret", "absolute": f"{self.folder}/secret"}
        for name, target in links.items():
            (root / name).symlink_to(target)
        script = f"""cat alias/file up/alias/file; readlink alias
            for path in relative absolute up/secret top{self.folder}/secret; do cat $path || echo absent; done
            for path in relative absolute; do echo changed > $path; touch -h $path || mv $path x || rm $path || :; done
            rm alias || cat real/file"""
        output = self.shell(script, "--root", "root", busybox="/busybox")
        self.assertEqual(output, "inside\ninside\nreal\n" + "absent\n" * 4 + "inside\n")
        self.assertEqual((self.folder / "secret").read_text(), "secret\n")

    def test_no_spelling_leaves_a_root(self) -> None:
        (self.folder / "box").mkdir()
        (self.folder / "secret").write_text("secret")
        shutil.copy(BUSYBOX, self.folder / "box/busybox")
        script = f"""for path in '..\\secret' ../secret /z{self.folder}/secret 'Z:{self.folder}/secret' '.. /secret'; do
                       cat "$path" 2>/dev/null || echo no; done
                     mkdir gone; cd gone; rmdir /gone; ls .. 2>/dev/null | grep -v busybox || echo no"""
        self.assertEqual(self.shell(script, "--root", "box", busybox="/busybox"), "no\n" * 6)


class OwnDrive(InFolder):
    """The working folder is on a drive that has nothing of Linux's, as on a real Windows."""

    def setUp(self) -> None:
        super().setUp()
        self.rex64("--version")  # Makes the prefix.
        drive = CACHE / "wine/dosdevices/t:"
        drive.unlink(missing_ok=True)
        drive.symlink_to(self.folder)
        self.addCleanup(drive.unlink)
        self.folder /= "work"
        self.folder.mkdir()
        shutil.copy(BUSYBOX, self.folder / "busybox")

    def test_drives_are_folders_of_the_root(self) -> None:
        output = self.shell("pwd; ls /; ls /t; ls -d /c/windows; cd /c/windows; cd -P ../..; ls", busybox="./busybox")
        self.assertEqual(output.split(), ["/work", "work", "work", "/c/windows", "work"])

    def test_a_drive_as_the_root_hides_the_others(self) -> None:
        self.folder = self.folder.parent
        self.assertEqual(self.shell("pwd; test -e /c || echo no", "--root", ".", busybox="work/busybox"), "/\nno\n")

    def test_the_program_may_be_named_as_windows_would(self) -> None:
        for path in (".\\busybox", "T:\\work\\busybox", "t:/work/busybox", "Z:" + BUSYBOX.replace("/", "\\")):
            self.assertEqual(self.rex64(path, "echo", "ran"), b"ran\n")

    def test_tmp_and_shared_memory_exist(self) -> None:
        script = "for d in /tmp /dev/shm; do echo $d > $d/$$; cat $d/$$; rm $d/$$; done"
        self.assertEqual(self.shell(script, busybox="./busybox"), "/tmp\n/dev/shm\n")

    def test_python_runs_from_a_sysroot(self) -> None:
        program = "import json, subprocess; print(json.dumps(subprocess.getoutput('echo a | tr a b')))"
        self.assertEqual(self.rex64("--sysroot", "Z:\\", "python3", "-c", program), b'"b"\n')


class Console(unittest.TestCase):
    def start(self, script: str) -> None:
        self.pid, self.terminal = pty.fork()
        if self.pid == 0:
            fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("4H", 30, 100, 0, 0))
            os.execv(RUN, [RUN, BUSYBOX, "sh", "-c", script])
        self.addCleanup(os.close, self.terminal)
        self.addCleanup(os.waitpid, self.pid, 0)
        self.addCleanup(os.kill, self.pid, signal.SIGKILL)

    def expect(self, text: str, then_type: str = "") -> None:
        screen = b""
        while text.encode() not in screen:
            self.assertTrue(select.select([self.terminal], [], [], PATIENCE)[0], screen)
            screen += os.read(self.terminal, 1)
        # Wine changes its own terminal's mode a moment after a program asks, and translates what is typed before.
        if then_type:
            time.sleep(1)
        os.write(self.terminal, then_type.encode())

    def test_lines_are_edited_and_ended(self) -> None:
        self.start('stty echo; stty size | tr " " x; read -r line; echo "<$line>"; cat; echo end')
        self.expect("30x100", then_type="caféé\x7f!\r")
        self.expect("<café!>", then_type="\x04")
        self.expect("end")

    def test_raw_mode_gives_each_key(self) -> None:
        self.start("stty raw -echo; echo ready; dd bs=1 count=5 2>/dev/null | xxd -p")
        self.expect("ready", then_type="a\r\x1b[A")
        self.expect("610d1b5b41")

    def test_ctrl_c_interrupts_whether_or_not_the_guest_reads(self) -> None:
        for waiting in ("sleep 100", "cat"):
            self.start(f"trap 'echo caught' INT; (echo ready; exec {waiting})")
            self.expect("ready", then_type="\x03")
            self.expect("caught")


if __name__ == "__main__":
    unittest.main()
