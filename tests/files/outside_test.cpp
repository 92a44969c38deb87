// A guest beside processes of the host's, sharing descriptors, locks and mapped files with them.
#include "tests/files/shell.hpp"

namespace rex64::test {
namespace {

using Outside = ShellTest;

TEST_F(Outside, TheGuestInheritsDescriptorsAndSharesTheirOffsets) {
  EXPECT_EQ(shell(R"(printf 'one\ntwo\n' > file; exec 7< file
                     "$rex64" "$busybox" sh -c 'read line <&7; echo "guest $line"' <&-; cat <&7)"),
            "guest one\ntwo\n");
}

TEST_F(Outside, AnInheritedPipeStaysBlockingForOthers) {
  EXPECT_EQ(shell(R"(mkfifo pipe; exec 0<> pipe; grep flags /proc/self/fdinfo/0 > before
                     "$rex64" "$outside" nonblocking ''; grep flags /proc/self/fdinfo/0 | cmp - before)"),
            "nonblocking: EAGAIN\n");
}

TEST_F(Outside, AThreadThatWaitsForInputDoesNotStallTheOthers) {
  EXPECT_EQ(shell(R"(mkfifo pipe; exec 3<> pipe
                     "$rex64" "$outside" 'read beside a thread' '' < pipe | { read -r line; echo "$line" | tee pipe; cat; })"),
            "other thread ran\nread: 17\n");
}

TEST_F(Outside, AWriterThatWaitsForRoomDoesNotStallTheOthers) {
  EXPECT_EQ(shell(R"(mkfifo go
    "$rex64" "$busybox" sh -c '{ sleep 0.1; echo > go; } & head -c 1000000 /dev/zero; wait' | { cat go; wc -c; })"),
            "\n1000000\n");
}

TEST_F(Outside, ClosingOutputIsNoticedAtOnce) {
  EXPECT_EQ(shell(R"(mkfifo go; "$rex64" "$busybox" sh -c 'exec >&-; cat go >&2' | { cat; echo closed > go; })"),
            "closed\n");
}

TEST_F(Outside, SharedPagesAreTheHostsAndSurviveTruncation) {
  EXPECT_EQ(shell(R"(mkfifo turn back; truncate -s 12288 file
    { cat turn; head -c 1 file; echo; printf ab > file; : > back; } &
    { "$rex64" "$outside" map file; echo $?; } 2> errors; wait; grep -c SIGBUS errors)"),
            "g\nfirst page: 98\npage that was in use: 0\nonce it is back: 33\n135\n1\n");
}

TEST_F(Outside, AProgramThatTheHostRewritesIsReadAgain) {
  EXPECT_EQ(shell(R"(mkfifo turn back; cp "$busybox" echo
    { cat turn; cat "$outside" > echo; : > back; } &
    "$rex64" "$busybox" sh -c './echo bind a; : > turn; cat back; ./echo bind a')"),
            "bind a\nbind: 0\n");
}

TEST_F(Outside, FlockHoldsBothWays) {
  EXPECT_EQ(shell(R"(flock=$(command -v flock); exec 3> lock; "$rex64" "$flock" 3; flock -n lock true || echo held
                     { sleep 0.2; echo releasing; flock -u 3; } & "$rex64" "$flock" lock echo taken)"),
            "held\nreleasing\ntaken\n");
}

TEST_F(Outside, SqliteInWalModeStaysWholeBesideANativeOne) {
  folder_.write("count.py", R"(
import sqlite3
for batch in range(30):
    database = sqlite3.connect("counts.db", timeout=50, isolation_level=None)
    database.execute("pragma synchronous = off")
    for step in range(10):
        database.execute("insert into counts select coalesce(max(n), 0) + 1, randomblob(2000) from counts")
    database.close()
)");
  EXPECT_EQ(
      shell(R"sh(ask() { /usr/bin/python3 -c "import sqlite3; print(*sqlite3.connect('counts.db').execute('$1'))"; }
    ask 'pragma journal_mode = wal'; ask 'create table counts (n integer primary key, padding)'
    "$rex64" "$busybox" sh -c '/usr/bin/python3 count.py & /usr/bin/python3 count.py; wait; touch done' &
    runs=2; until [ -e done ]; do /usr/bin/python3 count.py; runs=$((runs + 1)); sleep 0.1; done
    ask "select count(*) = $runs * 300 from counts"; ask 'pragma integrity_check')sh"),
      "('wal',)\n\n(1,)\n('ok',)\n");
}

}  // namespace
}  // namespace rex64::test
