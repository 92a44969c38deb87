// Making, ending and waiting for processes; groups, sessions, limits and identity.
#include <poll.h>

#include "check.h"

static void write_script(const char* name, const char* text) {
  int file = open(name, O_WRONLY | O_CREAT | O_TRUNC, 0755);
  CHECK(write(file, text, strlen(text)) > 0);
  close(file);
}

static void exec_self(const char* status) { execl("/proc/self/exe", "self", status, NULL); }

CASE(ignoring_sigchld_leaves_no_zombies) {
  signal(SIGCHLD, SIG_IGN);
  CHILD(usleep(2000));
  CHECK_FAILS(wait(NULL), ECHILD);
}

CASE(sigchld_says_who_and_how) {
  sigset_t set = change_mask(SIG_BLOCK, SIGCHLD);
  pid_t child = CHILD(_exit(7));
  siginfo_t info;
  CHECK_EQ(sigwaitinfo(&set, &info), SIGCHLD);
  CHECK(info.si_pid == child && info.si_code == CLD_EXITED && info.si_status == 7 && info.si_uid == getuid());
}

CASE(wait_selects_by_group) {
  pid_t other = CHILD(setpgid(0, 0); _exit(1));
  pid_t own = CHILD(_exit(2));
  await_state(other, 'Z');
  CHECK_EQ(waitpid(0, NULL, 0), own);
  CHECK_FAILS(waitpid(0, NULL, 0), ECHILD);
  CHECK_EQ(waitpid(-other, NULL, 0), other);
}

CASE(a_clone_without_sigchld_needs_wall) {
  pid_t child = syscall(SYS_clone, 0, 0, 0, 0, 0);
  if (child == 0) _exit(0);
  CHECK_FAILS(waitpid(child, NULL, 0), ECHILD);
  CHECK_EQ(waitpid(child, NULL, __WALL), child);
}

CASE(clone_refuses_flags_that_contradict) {
  CHECK_FAILS(syscall(SYS_clone, CLONE_THREAD | CLONE_VM, 0, 0, 0, 0), EINVAL);
  CHECK_FAILS(syscall(SYS_clone, CLONE_SIGHAND, 0, 0, 0, 0), EINVAL);
}

CASE(clone_can_share_descriptors_alone) {
  int file = dup(1);
  pid_t child = syscall(SYS_clone, CLONE_FILES | SIGCHLD, 0, 0, 0, 0);
  if (child == 0) _exit(close(file));
  CHECK_EQ(status_of(child), 0);
  CHECK_FAILS(close(file), EBADF);
}

CASE(a_subreaper_adopts_orphans) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  pid_t self = getpid();
  CHECK_EQ(status_of(CHILD(CHILD(while (getppid() != self) usleep(500); _exit(5)))), 0);
  CHECK_EQ(status_of(-1), 5 << 8);
}

CASE(a_parents_death_can_be_signalled) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  pid_t parent = CHILD(await_state(CHILD(prctl(PR_SET_PDEATHSIG, SIGUSR1); pause()), 'S'));
  CHECK_EQ(status_of(parent), 0);
  CHECK_EQ(status_of(-1), SIGUSR1);
}

CASE(an_orphaned_stopped_job_is_hung_up) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  pid_t shell = CHILD(setsid(); waitpid(CHILD(setpgid(0, 0); raise(SIGTSTP); pause()), NULL, WUNTRACED));
  CHECK_EQ(status_of(shell), 0);
  CHECK_EQ(status_of(-1), SIGHUP);
}

CASE(an_orphaned_group_ignores_terminal_stops) { CHECK_EQ(status_of(CHILD(setsid(); raise(SIGTSTP))), 0); }

CASE(the_rules_of_groups_and_sessions) {
  CHECK_EQ(setpgid(0, 0), 0);
  CHECK_FAILS(setsid(), EPERM);
  CHECK_FAILS(setpgid(getppid(), 0), ESRCH);
  pid_t leader = CHILD(CHECK_EQ(setsid(), getpid()); CHECK_FAILS(setpgid(0, 0), EPERM); pause());
  await_state(leader, 'S');
  CHECK_EQ(getsid(leader), leader);
  CHECK_FAILS(setpgid(0, leader), EPERM);
  CHECK_EQ(kill(-leader, SIGTERM), 0);
  CHECK_EQ(status_of(leader), SIGTERM);
  CHECK_FAILS(kill(-leader, 0), ESRCH);
}

CASE(a_stopped_process_dies_only_by_sigkill) {
  pid_t child = CHILD(raise(SIGSTOP));
  waitpid(child, NULL, WUNTRACED);
  kill(child, SIGTERM);
  usleep(5000);
  CHECK_EQ(waitpid(child, NULL, WNOHANG), 0);
  kill(child, SIGKILL);
  CHECK_EQ(status_of(child), SIGKILL);
}

CASE(a_pidfd_polls_signals_and_waits) {
  pid_t child = CHILD(pause());
  struct pollfd pidfd = {syscall(SYS_pidfd_open, child, 0), POLLIN, 0};
  CHECK_EQ(poll(&pidfd, 1, 0), 0);
  CHECK_EQ(syscall(SYS_pidfd_send_signal, pidfd.fd, SIGTERM, NULL, 0), 0);
  CHECK_EQ(poll(&pidfd, 1, -1), 1);
  siginfo_t info;
  CHECK_EQ(waitid(P_PIDFD, pidfd.fd, &info, WEXITED), 0);
  CHECK(info.si_code == CLD_KILLED && info.si_status == SIGTERM);
}

CASE(a_vfork_parent_can_be_killed) {
  pid_t parent = CHILD(if (vfork() == 0) {
    kill(getppid(), SIGTERM);
    usleep(20000);
    _exit(0);
  } _exit(1));
  CHECK_EQ(status_of(parent), SIGTERM);
}

static void* exec_in_thread(void* status) { return exec_self(status), NULL; }

CASE(any_thread_can_exec) { CHECK_EQ(status_of(CHILD(start_thread(exec_in_thread, "3"); pause())), 3 << 8); }

CASE(execveat_runs_a_descriptor) {
  char* arguments[] = {"self", "4", NULL};
  CHECK_EQ(status_of(CHILD(fexecve(open("/proc/self/exe", O_RDONLY | O_CLOEXEC), arguments, environ))), 4 << 8);
}

CASE(exec_refuses_and_carries_on) {
  write_script("loop", "#!./loop\n");
  CHECK_FAILS(execl("./loop", "loop", NULL), ELOOP);
  unlink("loop");
  char* huge = memset(map_pages(40, MAP_PRIVATE), 'x', 39 * PAGE);
  CHECK_FAILS(execl("/proc/self/exe", "self", huge, NULL), E2BIG);
  CHECK_FAILS(syscall(SYS_execve, "/proc/self/exe", 8, NULL), EFAULT);
  CHECK_FAILS(execl("", "", NULL), ENOENT);
}

CASE(limits_only_come_down_and_are_inherited) {
  CHECK_FAILS(setrlimit(RLIMIT_NOFILE, &(struct rlimit){9, 8}), EINVAL);
  CHECK_EQ(setrlimit(RLIMIT_NOFILE, &(struct rlimit){8, 9}), 0);
  pid_t child = CHILD(pause());
  struct rlimit limit;
  CHECK_EQ(prlimit(child, RLIMIT_NOFILE, NULL, &limit), 0);
  CHECK(limit.rlim_cur == 8 && limit.rlim_max == 9);
  kill(child, SIGKILL);
}

CASE(the_cpu_limit_warns) {
  CHECK_EQ(status_of(CHILD(setrlimit(RLIMIT_CPU, &(struct rlimit){0, 5}); for (;;) continue)), SIGXCPU);
}

CASE(a_childs_time_reaches_its_parent) {
  status_of(CHILD(while (now(CLOCK_PROCESS_CPUTIME_ID) < 30 * MILLISECOND) continue));
  struct rusage usage;
  getrusage(RUSAGE_CHILDREN, &usage);
  CHECK(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec >= 20000 && usage.ru_maxrss > 0);
}

CASE(root_can_be_given_up) {
  if (getuid() != 0) return;
  char name[] = "/tmp/rootXXXXXX";
  mkstemp(name);
  int status = status_of(CHILD(CHECK_EQ(setgid(65534), 0); CHECK_EQ(setuid(65534), 0); CHECK_FAILS(setuid(0), EPERM);
                               CHECK_FAILS(open(name, O_RDONLY), EACCES); CHECK_FAILS(kill(getppid(), 0), EPERM)));
  CHECK_EQ(unlink(name), 0);
  CHECK_EQ(status, 0);
}

CASE(a_name_is_cut_to_15_bytes) {
  char name[16];
  prctl(PR_SET_NAME, "a-name-that-is-too-long");
  prctl(PR_GET_NAME, name);
  CHECK_EQ(strcmp(name, "a-name-that-is-"), 0);
}

CASE(unknown_calls_give_enosys) {
  CHECK_FAILS(syscall(400), ENOSYS);
  CHECK_FAILS(syscall(-1), ENOSYS);
}

CASE(five_hundred_processes_live_at_once) {
  int gate[2];
  CHECK_EQ(pipe(gate), 0);
  for (int i = 0; i < 500; i++) CHECK(CHILD(close(gate[1]); _exit(read(gate[0], &i, 1))) > 0);
  close(gate[1]);
  for (int i = 0; i < 500; i++) CHECK_EQ(status_of(-1), 0);
}
