// The syscalls that Linux has and we do not, each with the reason.
#include "syscalls/table.hpp"

namespace rex64::sys {
namespace {

constexpr std::string_view administration = "It would change or inspect the host's kernel.";
constexpr std::string_view obsolete = "It is obsolete.";
constexpr std::string_view no_segments = "There are no 32-bit segments.";
constexpr std::string_view one_node = "The machine has one memory node.";
constexpr std::string_view no_debugging = "Guests cannot debug one another.";
constexpr std::string_view optional = "Linux can be built without it, so programs do without.";
constexpr std::string_view unwritten = "It is not implemented.";

constexpr Syscall unsupported_rows[] = {
    unsupported(103, "syslog", administration),
    unsupported(153, "vhangup", administration),
    unsupported(155, "pivot_root", administration),
    unsupported(159, "adjtimex", administration),
    unsupported(163, "acct", administration),
    unsupported(165, "mount", administration),
    unsupported(166, "umount2", administration),
    unsupported(167, "swapon", administration),
    unsupported(168, "swapoff", administration),
    unsupported(169, "reboot", administration),
    unsupported(170, "sethostname", administration),
    unsupported(171, "setdomainname", administration),
    unsupported(172, "iopl", administration),
    unsupported(173, "ioperm", administration),
    unsupported(175, "init_module", administration),
    unsupported(176, "delete_module", administration),
    unsupported(179, "quotactl", administration),
    unsupported(246, "kexec_load", administration),
    unsupported(248, "add_key", administration),
    unsupported(249, "request_key", administration),
    unsupported(250, "keyctl", administration),
    unsupported(298, "perf_event_open", administration),
    unsupported(300, "fanotify_init", administration),
    unsupported(301, "fanotify_mark", administration),
    unsupported(303, "name_to_handle_at", administration),
    unsupported(304, "open_by_handle_at", administration),
    unsupported(305, "clock_adjtime", administration),
    unsupported(308, "setns", administration),
    unsupported(313, "finit_module", administration),
    unsupported(320, "kexec_file_load", administration),
    unsupported(321, "bpf", administration),
    unsupported(428, "open_tree", administration),
    unsupported(429, "move_mount", administration),
    unsupported(430, "fsopen", administration),
    unsupported(431, "fsconfig", administration),
    unsupported(432, "fsmount", administration),
    unsupported(433, "fspick", administration),
    unsupported(442, "mount_setattr", administration),
    unsupported(443, "quotactl_fd", administration),

    unsupported(134, "uselib", obsolete),
    unsupported(136, "ustat", obsolete),
    unsupported(139, "sysfs", obsolete),
    unsupported(156, "_sysctl", obsolete),
    unsupported(174, "create_module", obsolete),
    unsupported(177, "get_kernel_syms", obsolete),
    unsupported(178, "query_module", obsolete),
    unsupported(180, "nfsservctl", obsolete),
    unsupported(181, "getpmsg", obsolete),
    unsupported(182, "putpmsg", obsolete),
    unsupported(183, "afs_syscall", obsolete),
    unsupported(184, "tuxcall", obsolete),
    unsupported(185, "security", obsolete),
    unsupported(212, "lookup_dcookie", obsolete),
    unsupported(214, "epoll_ctl_old", obsolete),
    unsupported(215, "epoll_wait_old", obsolete),
    unsupported(216, "remap_file_pages", obsolete),
    unsupported(236, "vserver", obsolete),

    unsupported(154, "modify_ldt", no_segments),
    unsupported(205, "set_thread_area", no_segments),
    unsupported(211, "get_thread_area", no_segments),

    unsupported(237, "mbind", one_node),
    unsupported(238, "set_mempolicy", one_node),
    unsupported(239, "get_mempolicy", one_node),
    unsupported(256, "migrate_pages", one_node),
    unsupported(279, "move_pages", one_node),
    unsupported(450, "set_mempolicy_home_node", one_node),

    unsupported(101, "ptrace", no_debugging),
    unsupported(312, "kcmp", no_debugging),

    unsupported(206, "io_setup", optional),
    unsupported(207, "io_destroy", optional),
    unsupported(208, "io_getevents", optional),
    unsupported(209, "io_submit", optional),
    unsupported(210, "io_cancel", optional),
    unsupported(333, "io_pgetevents", optional),
    unsupported(425, "io_uring_setup", optional),
    unsupported(426, "io_uring_enter", optional),
    unsupported(427, "io_uring_register", optional),
    unsupported(317, "seccomp", optional),
    unsupported(323, "userfaultfd", optional),
    unsupported(329, "pkey_mprotect", optional),
    unsupported(330, "pkey_alloc", optional),
    unsupported(331, "pkey_free", optional),
    unsupported(334, "rseq", optional),
    unsupported(444, "landlock_create_ruleset", optional),
    unsupported(445, "landlock_add_rule", optional),
    unsupported(446, "landlock_restrict_self", optional),
    unsupported(447, "memfd_secret", optional),

    unsupported(240, "mq_open", unwritten),
    unsupported(241, "mq_unlink", unwritten),
    unsupported(242, "mq_timedsend", unwritten),
    unsupported(243, "mq_timedreceive", unwritten),
    unsupported(244, "mq_notify", unwritten),
    unsupported(245, "mq_getsetattr", unwritten),
    unsupported(314, "sched_setattr", unwritten),
    unsupported(315, "sched_getattr", unwritten),
    unsupported(440, "process_madvise", unwritten),
    unsupported(448, "process_mrelease", unwritten),
};

}  // namespace

Syscalls unsupported_syscalls() { return unsupported_rows; }

}  // namespace rex64::sys
