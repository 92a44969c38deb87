// The C names of Linux's constants.
#pragma once

#include <string>

#include "host/integers.hpp"

namespace rex64::sys {

// The names for one kind of value, which may have a field that is a choice as well as bits that are flags.
// The lists are words without the prefix. NAME=VALUE gives a value; each bare name has the next value, or the next bit.
struct Names {
  std::string_view prefix;
  std::string_view choices{};
  std::string_view flags{};
  u64 choice_bits = flags.empty() ? ~u64{0} : 0;
  std::string_view none = "0";

  // Such as "O_RDONLY|O_CLOEXEC". What has no name is a number.
  std::string of(u64 value) const;
};

namespace names {

inline constexpr Names errors{
    "E",
    "PERM=1 NOENT SRCH INTR IO NXIO 2BIG NOEXEC BADF CHILD AGAIN NOMEM ACCES FAULT NOTBLK BUSY EXIST XDEV NODEV NOTDIR "
    "ISDIR INVAL NFILE MFILE NOTTY TXTBSY FBIG NOSPC SPIPE ROFS MLINK PIPE DOM RANGE DEADLK NAMETOOLONG NOLCK NOSYS "
    "NOTEMPTY LOOP NOMSG=42 IDRM NODATA=61 PROTO=71 BADMSG=74 OVERFLOW BADFD=77 LIBBAD=80 ILSEQ=84 USERS=87 NOTSOCK "
    "DESTADDRREQ MSGSIZE PROTOTYPE NOPROTOOPT PROTONOSUPPORT SOCKTNOSUPPORT OPNOTSUPP PFNOSUPPORT AFNOSUPPORT "
    "ADDRINUSE ADDRNOTAVAIL NETDOWN NETUNREACH NETRESET CONNABORTED CONNRESET NOBUFS ISCONN NOTCONN SHUTDOWN "
    "TOOMANYREFS TIMEDOUT CONNREFUSED HOSTDOWN HOSTUNREACH ALREADY INPROGRESS STALE DQUOT=122 NOMEDIUM MEDIUMTYPE "
    "CANCELED OWNERDEAD=130 NOTRECOVERABLE"};

// Signals.
inline constexpr Names signals{"SIG",
                               "HUP=1 INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD "
                               "CONT STOP TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS"};
inline constexpr Names handlers{"SIG_", "DFL IGN"};
inline constexpr Names action_flags{
    "SA_", "", "RESTORER=0x4000000 ONSTACK RESTART NODEFER=0x40000000 RESETHAND SIGINFO=4 NOCLDSTOP=1 NOCLDWAIT"};
inline constexpr Names mask_changes{"SIG_", "BLOCK UNBLOCK SETMASK"};
inline constexpr Names signal_stack_flags{"SS_", "", "ONSTACK DISABLE AUTODISARM=0x80000000"};
inline constexpr Names sender_codes{"SI_", "USER KERNEL=0x80 TKILL=0xfffffffa TIMER=0xfffffffe QUEUE"};
inline constexpr Names segv_codes{"SEGV_", "MAPERR=1 ACCERR"};
inline constexpr Names bus_codes{"BUS_", "ADRALN=1 ADRERR"};
inline constexpr Names illegal_codes{"ILL_", "ILLOPC=1 ILLOPN"};
inline constexpr Names arithmetic_codes{"FPE_", "INTDIV=1 INTOVF FLTDIV FLTOVF FLTUND FLTRES FLTINV"};
inline constexpr Names trap_codes{"TRAP_", "BRKPT=1 TRACE"};
inline constexpr Names child_codes{"CLD_", "EXITED=1 KILLED DUMPED TRAPPED STOPPED CONTINUED"};

// Memory.
inline constexpr Names protections{"PROT_", "", "READ WRITE EXEC SEM GROWSDOWN=0x1000000 GROWSUP", 0, "PROT_NONE"};
inline constexpr Names map_flags{"MAP_", "FILE SHARED PRIVATE SHARED_VALIDATE",
                                 "FIXED=0x10 ANONYMOUS 32BIT NORESERVE=0x4000 POPULATE NONBLOCK GROWSDOWN=0x100 "
                                 "DENYWRITE=0x800 EXECUTABLE LOCKED STACK=0x20000 HUGETLB SYNC FIXED_NOREPLACE",
                                 0xf};
inline constexpr Names remap_flags{"MREMAP_", "", "MAYMOVE FIXED DONTUNMAP"};
inline constexpr Names sync_flags{"MS_", "", "ASYNC INVALIDATE SYNC"};
inline constexpr Names advice{"MADV_",
                              "NORMAL RANDOM SEQUENTIAL WILLNEED DONTNEED FREE=8 REMOVE DONTFORK DOFORK MERGEABLE=12 "
                              "UNMERGEABLE HUGEPAGE NOHUGEPAGE DONTDUMP DODUMP WIPEONFORK KEEPONFORK COLD PAGEOUT "
                              "POPULATE_READ POPULATE_WRITE"};

// Processes.
inline constexpr Names clone_flags{
    "CLONE_", "",
    "VM=0x100 FS FILES SIGHAND PIDFD PTRACE VFORK PARENT THREAD NEWNS SYSVSEM SETTLS "
    "PARENT_SETTID CHILD_CLEARTID DETACHED UNTRACED CHILD_SETTID NEWCGROUP NEWUTS NEWIPC "
    "NEWUSER NEWPID NEWNET IO CLEAR_SIGHAND"};
inline constexpr Names wait_options{"W", "", "NOHANG STOPPED EXITED CONTINUED NOWAIT=0x1000000"};
inline constexpr Names id_types{"P_", "ALL PID PGID PIDFD"};
inline constexpr Names resources{"RLIMIT_",
                                 "CPU FSIZE DATA STACK CORE RSS NPROC NOFILE MEMLOCK AS LOCKS SIGPENDING MSGQUEUE NICE "
                                 "RTPRIO RTTIME"};
inline constexpr Names architecture_options{"ARCH_", "SET_GS=0x1001 SET_FS GET_FS GET_GS GET_CPUID=0x1011 SET_CPUID"};
inline constexpr Names process_options{
    "PR_",
    "SET_PDEATHSIG=1 GET_PDEATHSIG GET_DUMPABLE SET_DUMPABLE SET_NAME=15 GET_NAME GET_SECCOMP=21 SET_SECCOMP "
    "CAPBSET_READ SET_TIMERSLACK=29 GET_TIMERSLACK SET_CHILD_SUBREAPER=36 GET_CHILD_SUBREAPER SET_NO_NEW_PRIVS "
    "GET_NO_NEW_PRIVS SET_VMA=0x53564d41"};
inline constexpr Names futex_commands{"FUTEX_",
                                      "WAIT WAKE FD REQUEUE CMP_REQUEUE WAKE_OP LOCK_PI UNLOCK_PI TRYLOCK_PI "
                                      "WAIT_BITSET WAKE_BITSET WAIT_REQUEUE_PI CMP_REQUEUE_PI LOCK_PI2"};
inline constexpr Names random_flags{"GRND_", "", "NONBLOCK RANDOM INSECURE"};

// Time.
inline constexpr Names clocks{"CLOCK_",
                              "REALTIME MONOTONIC PROCESS_CPUTIME_ID THREAD_CPUTIME_ID MONOTONIC_RAW REALTIME_COARSE "
                              "MONOTONIC_COARSE BOOTTIME REALTIME_ALARM BOOTTIME_ALARM TAI=11"};
inline constexpr Names timer_flags{"TIMER_", "", "ABSTIME"};
inline constexpr Names interval_timers{"ITIMER_", "REAL VIRTUAL PROF"};

// Files.
inline constexpr Names descriptor_flags{"O_", "",
                                        "CREAT=0x40 EXCL NOCTTY TRUNC APPEND NONBLOCK SYNC=0x101000 DSYNC=0x1000 ASYNC "
                                        "DIRECT LARGEFILE NOFOLLOW=0x20000 NOATIME CLOEXEC PATH=0x200000 "
                                        "TMPFILE=0x410000 DIRECTORY=0x10000"};
inline constexpr Names open_flags{"O_", "RDONLY WRONLY RDWR", descriptor_flags.flags, 3};
inline constexpr Names path_flags{"AT_", "", "SYMLINK_NOFOLLOW=0x100 REMOVEDIR SYMLINK_FOLLOW NO_AUTOMOUNT EMPTY_PATH"};
inline constexpr Names access_modes{"", "", "R_OK=4 W_OK=2 X_OK=1", 0, "F_OK"};
inline constexpr Names seek_origins{"SEEK_", "SET CUR END DATA HOLE"};
inline constexpr Names file_types{"S_IF", "IFO=1 CHR DIR=4 BLK=6 REG=8 LNK=10 SOCK=12"};
inline constexpr Names lock_operations{"LOCK_", "", "SH EX NB UN"};
inline constexpr Names file_commands{
    "F_",
    "DUPFD GETFD SETFD GETFL SETFL GETLK SETLK SETLKW SETOWN GETOWN SETOWN_EX=15 GETOWN_EX OFD_GETLK=36 OFD_SETLK "
    "OFD_SETLKW DUPFD_CLOEXEC=1030 SETPIPE_SZ GETPIPE_SZ ADD_SEALS GET_SEALS"};
inline constexpr Names device_requests{
    "",
    "TCGETS=0x5401 TCSETS TCSETSW TCSETSF TCSBRK=0x5409 TCXONC TCFLSH TIOCSCTTY=0x540e TIOCGPGRP TIOCSPGRP TIOCOUTQ "
    "TIOCGWINSZ=0x5413 TIOCSWINSZ FIONREAD=0x541b FIONBIO=0x5421 TIOCNOTTY TIOCGSID=0x5429 FIONCLEX=0x5450 FIOCLEX "
    "TIOCSPTLCK=0x40045431 TIOCGPTN=0x80045430 TCGETS2=0x802c542a"};
inline constexpr Names poll_events{"POLL", "", "IN PRI OUT ERR HUP NVAL RDNORM RDBAND WRNORM WRBAND RDHUP=0x2000"};
inline constexpr Names epoll_operations{"EPOLL_CTL_", "ADD=1 DEL MOD"};

// Sockets.
inline constexpr Names families{"AF_", "UNSPEC UNIX INET INET6=10 NETLINK=16 PACKET"};
inline constexpr Names socket_flags{"SOCK_", "", "CLOEXEC=0x80000 NONBLOCK=0x800"};
inline constexpr Names socket_types{"SOCK_", "STREAM=1 DGRAM RAW RDM SEQPACKET", socket_flags.flags, 0xf};
inline constexpr Names socket_levels{"SOL_", "IP SOCKET TCP=6 UDP=17 IPV6=41"};
inline constexpr Names shutdown_modes{"SHUT_", "RD WR RDWR"};
inline constexpr Names message_flags{
    "MSG_", "",
    "OOB PEEK DONTROUTE CTRUNC TRUNC=0x20 DONTWAIT EOR WAITALL NOSIGNAL=0x4000 MORE CMSG_CLOEXEC=0x40000000"};

}  // namespace names
}  // namespace rex64::sys
