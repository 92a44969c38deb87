// --root, --sysroot, --no-network and --max-output. What lies outside is always a file or socket of the test's own.
#include "tests/files/shell.hpp"

namespace rex64::test {
namespace {

class Confinement : public ShellTest {
 protected:
  // `jail SCRIPT` runs BusyBox's shell with the folder root/ as its root. The file `secret` lies beside that.
  std::string with_jail(const std::string& script) const {
    return shell(R"(mkdir -p root/bin root/home; cp "$busybox" "$outside" root/bin; echo secret > secret
                    jail() { "$rex64" --root root $options /bin/busybox sh -c "exec 2>/dev/null; $1"; }
                 )" +
                 script);
  }
};

TEST_F(Confinement, DotsAndLinksStopAtTheRoot) {
  EXPECT_EQ(with_jail(R"(ln -s "$PWD/secret" root/absolute; ln -s ../secret root/relative; ln -s .. root/up
    echo inside > root/secret; ln -s ../.. root/home/out
    jail "cat ../secret home/../../secret relative up/secret proc/../../secret dev/../../secret \
              proc/self/root/../secret proc/self/cwd/../secret home/out/secret | uniq -c
          cat absolute || cat $PWD/secret || echo absent
          for path in ../secret absolute relative $PWD/secret; do echo changed > \$path; done; cd -P up/..; pwd -P"
    cat secret)"),
            "      9 inside\nabsent\n/\nsecret\n");
}

TEST_F(Confinement, AMovedWorkingFolderStillStopsAtTheRoot) {
  EXPECT_EQ(with_jail("jail 'mkdir -p a/b/c; cd a/b/c; mv /a/b/c /c; cat ../../secret; cd -P .; pwd; ls ../../..'"),
            "/c\na\nbin\nc\nhome\n");
}

TEST_F(Confinement, StartsInTheWorkingFolderOnlyIfThatIsInside) {
  EXPECT_EQ(with_jail(R"(jail pwd; cd root/home; "$rex64" --root .. /bin/busybox pwd)"), "/\n/home\n");
}

TEST_F(Confinement, InheritedDescriptorsGiveNoMoreThanTheyWereOpenedFor) {
  EXPECT_EQ(with_jail(R"(chmod 644 secret
    jail 'cat <&3 || echo closed' 3< secret
    jail 'cat /dev/stdin/secret || cd /dev/stdin || ls /dev/stdin/ || echo refused' < .
    jail 'echo changed > /dev/stdin || chmod 600 /dev/stdin || ln -L /dev/stdin here || cat /dev/stdin' < secret
    stat -c '%a %h' secret)"),
            "closed\nrefused\nsecret\n644 1\n");
}

TEST_F(Confinement, ProcAndDevShowOnlyTheGuest) {
  EXPECT_EQ(with_jail(R"(jail "ls /proc/$$ || echo hidden; readlink /proc/self/exe; grep -c root/ /proc/self/maps
                               mknod device c 1 3 || echo refused; echo /dev/*")"),
            "hidden\n/bin/busybox\n0\nrefused\n/dev/fd /dev/full /dev/null /dev/ptmx /dev/pts /dev/random /dev/stderr "
            "/dev/stdin /dev/stdout /dev/tty /dev/urandom /dev/zero\n");
}

TEST_F(Confinement, MakesNoSetUserIdPrograms) {
  EXPECT_EQ(with_jail("jail 'touch program; chmod 6755 program'; stat -c %a root/program"), "755\n");
}

TEST_F(Confinement, SocketsAreMadeAndFoundInsideTheRoot) {
  EXPECT_EQ(with_jail(R"(jail '/bin/outside bind ../socket connect /socket'; ls root
    mkdir -p root/dev/shm
    jail "mkdir /dev/shm/a; cd /dev/shm/a; mv /dev/shm/a /a; ln -s $PWD /dev/shm/a; /bin/outside bind moved"; ls . root/a)"),
            "bind: 0\nconnect: 0\nbin\nhome\nsocket\nbind: 0\n.:\nroot\nsecret\n\nroot/a:\nmoved\n");
}

TEST_F(Confinement, WithoutANetworkGuestsReachOnlyEachOther) {
  EXPECT_EQ(shell(R"(mkfifo input listening; exec 3<> input
    "$outside" bind server bind "@$PWD" 'read beside a thread' '' < input > listening &
    exec 4< listening; head -n 2 <&4 > /dev/null
    "$rex64" --no-network "$outside" internet '' connect server connect "@$PWD" bind @own connect @own bind own connect own
    "$rex64" "$outside" connect server connect "@$PWD"
    echo >&3; wait)"),
            "internet: EACCES\nconnect: ECONNREFUSED\nconnect: ECONNREFUSED\nbind: 0\nconnect: 0\nbind: 0\nconnect: 0\n"
            "connect: 0\nconnect: 0\n");
}

TEST_F(Confinement, TheSysrootIsSearchedFirstButItsEmptyFoldersHideNothing) {
  EXPECT_EQ(shell(R"(mkdir -p "sysroot$PWD/empty" sysroot/lib64 empty; echo host | tee both only empty/file > /dev/null
    echo sysroot > "sysroot$PWD/both"; ln -s "$PWD/both" sysroot/lib64/link
    "$rex64" --sysroot sysroot "$busybox" sh -c 'cat "$PWD/both" "$PWD/only" /lib64/link both; ls "$PWD/empty"')"),
            "sysroot\nhost\nsysroot\nhost\nfile\n");
}

TEST_F(Confinement, AConfinedGuestCannotChangeTheSysrootOrLeaveThroughIt) {
  EXPECT_EQ(with_jail(R"(mkdir -p sysroot/lib; echo library > sysroot/lib/file; options='--sysroot sysroot'
    jail 'cd /lib; cat ../../secret; echo > file || rm -f file || mv file /home/ || chmod 0 . || mkdir new || ln file /link
          exec 3< file; echo > /dev/fd/3 || chmod 0 /dev/fd/3 || cat file'; ls sysroot/lib)"),
            "library\nfile\n");
}

TEST_F(Confinement, OutputStopsExactlyAtItsLimit) {
  EXPECT_EQ(shell(R"("$rex64" --max-output 5 "$busybox" sh -c 'yes | head -n 1000 | wc -l'; echo $?
                     "$rex64" --max-output 1000 "$busybox" sh -c 'yes > /dev/stdout' > out 2> errors; echo $?; wc -c < out)"),
            "1000\n0\n125\n1000\n");
}

}  // namespace
}  // namespace rex64::test
