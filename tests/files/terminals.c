// Pseudo-terminals: editing, echo, timeouts, signals and job control.
#include <pty.h>
#include <termios.h>

#include "tests/files/show.h"

static int master, slave;

// Linux echoes in the background, so a mark that is typed last tells when it has finished.
static void type(const char* keys) {
  write(master, keys, strlen(keys));
  write(master, "#\177", 2);
  long size = 0;
  while (!memmem(text, size, "#\b \b", 4)) size += read(master, text + size, sizeof text - size);
  show_bytes("screen", text, size);
}

static void editing(void) {
  struct termios modes;
  tcgetattr(slave, &modes);
  dprintf(1, "%o %o %o %o\n", modes.c_iflag, modes.c_oflag, modes.c_cflag, modes.c_lflag);
  show_bytes("keys", (char*)modes.c_cc, 17);
  type("helx\177lo\r");
  type("two words\027lines\nwrong\025a\tb\177\177\001\177\026\003\022");
  SHOW_TEXT(read(slave, text, 2));
  SHOW_TEXT(read(slave, text, 100));
  SHOW_TEXT(read(slave, text, 100));
  SHOW(events_of(slave, 0));
  type("\004\004");
  SHOW_TEXT(read(slave, text, 100));
  SHOW_TEXT(read(slave, text, 100));
  write(slave, "out\n", 4);
  type("");

  cfmakeraw(&modes);
  modes.c_cc[VMIN] = 0;
  SHOW(tcsetattr(slave, TCSAFLUSH, &modes));
  SHOW(read(slave, text, 100));
  modes.c_cc[VTIME] = 1;
  tcsetattr(slave, TCSANOW, &modes);
  SHOW(read(slave, text, 100));
  write(master, "\003\r", 2);
  events_of(slave, -1);
  SHOW_TEXT(read(slave, text, 100));
}

static void hanging_up(void) {
  SHOW(strncmp(ttyname(slave), "/dev/pts/", 9) || strcmp(ttyname(slave), ptsname(master)));
  SHOW(tcgetpgrp(slave));
  close(slave);
  SHOW(read(master, text, 1));
  SHOW(events_of(master, 0));
  slave = open(ptsname(master), O_RDWR | O_NOCTTY);
  close(master);
  SHOW(read(slave, text, 1));
  SHOW(write(slave, text, 1));
}

static void lead_a_session(void) {
  setsid();
  SHOW(open("/dev/tty", O_RDWR));
  SHOW(ioctl(slave, TIOCSCTTY, 0));
  SHOW(tcgetpgrp(slave) == getpid() && tcgetsid(slave) == getpid());
  SHOW(isatty(open("/dev/tty", O_RDWR)));

  const pid_t job = IN_CHILD(setpgid(0, 0), read(slave, text, 100), pause());
  SHOW(status_of(job));
  SHOW(tcsetpgrp(slave, job));
  kill(job, SIGCONT);
  write(master, "\032", 1);
  SHOW(status_of(job));
  kill(job, SIGCONT);
  write(master, "\003", 1);
  SHOW(status_of(job));
  SHOW(tcsetpgrp(slave, getpid()));
  signal(SIGTTOU, SIG_IGN);
  SHOW(tcsetpgrp(slave, getpid()));

  catch_signal(SIGWINCH);
  struct winsize size = {24, 80, 0, 0};
  SHOW(ioctl(master, TIOCSWINSZ, &size));
  SHOW(ioctl(slave, TIOCGWINSZ, &size) ?: size.ws_col + signals_caught);
  close(master);
  pause();
}

int main(void) {
  openpty(&master, &slave, NULL, NULL, NULL);
  editing();
  hanging_up();
  SHOW(status_of(IN_CHILD(openpty(&master, &slave, NULL, NULL, NULL), lead_a_session())));
}
