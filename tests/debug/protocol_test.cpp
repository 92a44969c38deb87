// Packets that no debugger would send, and the port that an editor connects to.
#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <random>

#include "session.hpp"
#include "tests/debug/debuggers.hpp"

namespace rex64::test {
namespace {

using debug::frame;

TEST(Packets, AnyBytesSurviveTheirFrame) {
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed): the same cases every time.
  debug::Unframer unframer;
  for (int round = 0; round < 500; ++round) {
    std::string text(random() % 40, '\0');
    for (char& byte : text) byte = "$#}*\3+-a\xff"[random() % 10];
    std::vector<std::string> packets;
    for (const char byte : frame(text)) {
      if (const auto arrival = unframer.take(byte)) packets.push_back(arrival->text);
    }
    ASSERT_EQ(packets, Words{text});
  }
}

class Packet : public testing::Test, debug::Surroundings {
 protected:
  std::string answer(const std::string& packet) { return session_.answer(packet).back(); }

  bool is_interrupting = false;

 private:
  void before_running(bool /*is_lldb*/) override {}
  bool is_interrupted() override { return is_interrupting; }
  void complain(const std::string& /*message*/) override {}

  debug::Session session_{{}, {{static_subject, "threads"}, {}}, false, *this};
};

TEST_F(Packet, ThatIsMalformedGetsAnErrorAndChangesNothing) {
  const std::string registers = answer("g");
  for (const char* const packet : {"m",
                                   "m10",
                                   "m10,",
                                   "mzz,1",
                                   "m0,1",
                                   "m400000,1,2",
                                   "m10000000000000000,1",
                                   "mffffffffffffffff,10",
                                   "M400000,2:00",
                                   "M400000,1:0",
                                   "M400000,1:zz",
                                   "M400000,1:-1",
                                   "X400000,ffffffffffffffff:a",
                                   "gg",
                                   "G",
                                   "G00",
                                   "p",
                                   "pffff",
                                   "P0",
                                   "P0=00",
                                   "Z",
                                   "Z0",
                                   "Z0,401000",
                                   "Z9,0,1",
                                   "Z0,0,1",
                                   "Z2,10,0",
                                   "Z2,ffffffffffffffff,8",
                                   "Z0,401000,1;X5,27",
                                   "z0,",
                                   "H",
                                   "Hx0",
                                   "Hg7fffffff",
                                   "Hgp1.",
                                   "Hgfffffffff",
                                   "T7fffffff",
                                   "vCont",
                                   "vCont;",
                                   "vCont;x",
                                   "vCont;r1",
                                   "vCont;C",
                                   "vCont;c:7fffffff",
                                   "C",
                                   "czz",
                                   "D;",
                                   "D;7fffffff",
                                   "vKill;",
                                   "vRun",
                                   "vRun;0",
                                   "vRun;;00",
                                   "qRcmd,0",
                                   "qXfer:features:read:other.xml:0,1",
                                   "qXfer:auxv:read::0",
                                   "qGetTLSAddr:",
                                   "QPassSignals:x",
                                   "vFile:open:0",
                                   "vFile:pread:",
                                   "qMemoryRegionInfo:"}) {
    EXPECT_EQ(answer(packet).substr(0, 1), "E") << packet;
  }
  EXPECT_EQ(answer("g"), registers);
  EXPECT_EQ(answer("c"), "W03");
}

TEST_F(Packet, ThatIsUnknownGetsAnEmptyReply) {
  for (const char* const packet : {"", "vMustReplyEmpty", "qCRC:0,1", "qXfer:osdata:read::0,1", "b9600", "\xff"}) {
    EXPECT_EQ(answer(packet), "") << packet;
  }
}

TEST_F(Packet, ThatNeedsAProcessGetsAnErrorOnceItHasEnded) {
  ASSERT_EQ(answer("c"), "W03");
  for (const char* const packet : {"g", "m400000,1", "s", "bs", "bc", "vCont;c", "Z2,10,1", "qC"}) {
    EXPECT_EQ(answer(packet), "E03") << packet;
  }
  EXPECT_EQ(answer("vRun;").substr(0, 3), "T05");
}

TEST_F(Packet, ThatSearchesBackwardsCanBeInterrupted) {
  ASSERT_EQ(answer("vRun;;" + debug::to_hex("spin") + ';' + debug::to_hex(">/dev/null")).substr(0, 3), "T05");
  is_interrupting = true;
  for (int slice = 0; slice < 30; ++slice) ASSERT_EQ(answer("c").substr(0, 3), "T02");
  EXPECT_EQ(answer("bc").substr(0, 3), "T02");
  is_interrupting = false;
  EXPECT_TRUE(has_in_order(answer("bc"), {"T05replaylog:begin;"}));
}

// A connection to a port that rex64 has said is its own.
class Caller {
 public:
  explicit Caller(const std::string& port) {
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_port = htons(static_cast<std::uint16_t>(std::stoi(port)));
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    is_connected = connect(socket_, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0;
  }
  Caller(const Caller&) = delete;
  Caller& operator=(const Caller&) = delete;
  ~Caller() { close(socket_); }

  // Gives the next `size` bytes, or fewer if the connection ends.
  std::string exchange(const std::string& bytes, std::size_t size) const {
    send(socket_, bytes.data(), bytes.size(), 0);
    std::string reply(size, '\0');
    reply.resize(std::max<ssize_t>(recv(socket_, reply.data(), size, MSG_WAITALL), 0));
    return reply;
  }

  bool is_connected = false;

 private:
  int socket_ = socket(AF_INET, SOCK_STREAM, 0);
};

// Through a pipe, since a Windows console would redraw the line in pieces.
Words serving(const std::string& task) {
  return {"sh",         "-c",           R"({ "$0" debug --port 0 "$1" "$2" </dev/null; echo "status $?"; } 2>&1 | cat)",
          rex64_path(), static_subject, task};
}

std::string port_of(Terminal& server) {
  server.await("127.0.0.1:");
  return std::to_string(std::stoi(server.await("\n")));
}

TEST(Port, ServesOneDebuggerAndNoBrowser) {
  Terminal server(serving("spin"));
  const std::string port = port_of(server);
  EXPECT_EQ(Caller(port).exchange("POST / HTTP/1.1\r\n\r\n" + frame("k"), 1), "");
  EXPECT_TRUE(
      has_in_order(run_rex64({"debug", "--port", port, static_subject}).errors, {"cannot listen on port " + port}));
  {
    const Caller debugger(port);
    EXPECT_EQ(debugger.exchange("+$!#00", 1), "-");
    EXPECT_EQ(debugger.exchange(frame("!"), 7), '+' + frame("OK"));
    EXPECT_EQ(debugger.exchange("-", 6), frame("OK"));
    EXPECT_EQ(debugger.exchange(frame(std::string(1 << 20, 'm')), 8), '+' + frame("E16"));
    EXPECT_FALSE(Caller(port).is_connected);
    EXPECT_EQ(debugger.exchange(frame("c"), 1), "+");
    server.await("spinning");
    EXPECT_EQ(debugger.exchange("\3", 4), "$T02");
    debugger.exchange(frame("c"), 1);
  }
  server.await("status 0");
}

TEST(Port, GivesGdbTheSymbolsAndEndsAsTheGuestDid) {
  if (run({"gdb", "-nx", "-batch", "-ex", "set architecture i386:x86-64"}).status != 0)
    GTEST_SKIP() << "no GDB for x86-64";
  Terminal server(serving("sum"));
  const Outcome gdb =
      run({"gdb", "-nx", "-batch", "-ex", "target remote 127.0.0.1:" + port_of(server), "-ex", "break mark", "-ex",
           "continue", "-ex", "break square", "-ex", "reverse-continue", "-ex", "delete", "-ex", "continue"});
  EXPECT_TRUE(has_in_order(gdb.output + gdb.errors, {"mark (place=30)", "square (n=4)", "exited with code 03"}));
  server.await("total 30");
  server.await("status 3");
}

}  // namespace
}  // namespace rex64::test
