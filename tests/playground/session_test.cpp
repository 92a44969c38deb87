// The playground's engine, driven by the requests that its page sends.
#include "session.hpp"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <random>

#include "tests/support/command.hpp"

namespace rex64 {
namespace {

using Json = nlohmann::json;
using testing::HasSubstr;
using testing::Not;

constexpr std::uint64_t the_end = std::uint64_t{1} << 52;

class Playground : public testing::Test {
 protected:
  Json ask(const Json& request, std::string_view data = {}) {
    return Json::parse(session_.handle(request.dump(), data));
  }

  Json load(const std::string& contents, const test::Words& command, Json request = Json::object()) {
    ask({{"verb", "addFile"}, {"path", command[0]}}, contents);
    request.update({{"verb", "load"}, {"command", command}});
    return ask(request);
  }

  // Stopped at main.
  void open(const std::string& path, const std::string& argument, const Json& request = Json::object()) {
    go_to(load(test::read_file(REX64_GUESTS "/" + path), {"./program", argument}, request).at("stepOfMain"));
  }
  void open_lesson(const std::string& name) { open("lessons", name); }

  // Until it stands still or waits.
  void send(const Json& request, std::string_view data = {}) {
    Json status = ask(request, data);
    for (int slice = 0; slice < 2000 && (slice == 0 || status.value("state", "") == "running"); ++slice) {
      ASSERT_FALSE(status.contains("error")) << status << " for " << request;
      status = ask({{"verb", "advance"}, {"instructions", 50'000}});
    }
    ASSERT_FALSE(status.contains("error")) << status << " for " << request;
    look();
  }
  void look() {
    view = ask({{"verb", "view"}});
    ASSERT_FALSE(view.contains("error")) << view;
    screen = session_.output();
  }
  void move(const std::string& motion) { send({{"verb", "move"}, {"motion", motion}}); }
  void go_to(std::uint64_t step) { send({{"verb", "move"}, {"motion", "goTo"}, {"step", step}}); }
  void toggle_breakpoint(const std::string& place) { send({{"verb", "toggleBreakpoint"}, {"place", place}}); }
  std::string writer_of(const std::string& place) {
    send({{"verb", "showMemory"}, {"place", place}});
    send({{"verb", "findWriter"}});
    return view.at("thread").at("selection").at("writer").at("text");
  }

  std::uint64_t step() const { return view.at("step"); }
  std::string state() const { return view.at("state"); }
  std::string place() const { return view.at("thread").at("disassembly").at("place"); }
  std::string panel(const std::string& name) const { return view.at("thread").at(name).dump(); }
  std::string report() const { return view.at("ending").at("crash").dump(); }
  std::vector<std::string> changed_registers() const {
    std::vector<std::string> names;
    for (const Json& row : view.at("thread").at("registers").at("general")) {
      if (!row.at("was").is_null()) names.push_back(row.at("name"));
    }
    return names;
  }
  std::string cells_at(const std::string& start) const {
    for (const Json& mapping : view.at("thread").at("map").at("mappings")) {
      if (mapping.at("start") == start) return mapping.at("cells");
    }
    return "unmapped";
  }

  Json view;
  std::string screen;

 private:
  playground::Session session_;
};

TEST_F(Playground, OpensAtMainWithTheWholeRunOnTheTimeline) {
  open("../../programs/hello", "you");
  EXPECT_EQ(place(), "main");
  EXPECT_EQ(screen, "before main\r\n");
  EXPECT_GT(view["lastStep"], step());
  EXPECT_THAT(view["events"].dump(), HasSubstr(R"(printf(\"Hello, %s!\\n\", \"you\"))"));
  go_to(the_end);
  EXPECT_EQ(state(), "ended");
  EXPECT_EQ(view["ending"]["summary"], "exited with status 0");
  EXPECT_EQ(screen, "before main\r\nHello, you!\r\nafter main\r\n");
  go_to(0);
  EXPECT_EQ(place(), "_start");
  EXPECT_EQ(screen, "");
  EXPECT_THAT(panel("stack"), HasSubstr("argv[1]"));
}

TEST_F(Playground, MarksWhatTheLastInstructionChangedInBothDirections) {
  open_lesson("");
  move("step");
  const Json after_push = view;
  EXPECT_THAT(changed_registers(), testing::ElementsAre("rsp"));
  EXPECT_THAT(panel("stack"), HasSubstr(R"("label":"saved rbp","mark":"w")"));
  move("step");
  EXPECT_THAT(changed_registers(), testing::ElementsAre("rbp"));
  move("back");
  EXPECT_EQ(view["thread"]["registers"], after_push["thread"]["registers"]);
  EXPECT_EQ(view["thread"]["stack"], after_push["thread"]["stack"]);
}

TEST_F(Playground, StepsOverAndOutOfRecursion) {
  open_lesson("factorial");
  toggle_breakpoint("factorial");
  move("run");
  move("run");
  toggle_breakpoint("factorial");
  move("line");
  EXPECT_THAT(panel("stack"), testing::AllOf(HasSubstr("n = 3"), HasSubstr("n = 4"), HasSubstr("return to main+")));
  const std::size_t depth = view["thread"]["stack"]["frames"].size();
  for (int i = 0; i < 8; ++i) move("over");
  EXPECT_EQ(view["thread"]["stack"]["frames"].size(), depth);
  EXPECT_THAT(panel("stack"), HasSubstr("rest = 2"));
  move("out");
  EXPECT_EQ(view["thread"]["stack"]["frames"].size(), depth - 1);
  EXPECT_EQ(view["thread"]["registers"]["general"][1]["value"], "0x6");
}

TEST_F(Playground, BreaksOnALineInBothDirections) {
  open_lesson("factorial");
  move("line");
  move("line");
  const Json source = view["thread"]["source"];
  const std::uint64_t at_line = step();
  send({{"verb", "toggleBreakpoint"}, {"path", source["path"]}, {"line", source["line"]}});
  EXPECT_EQ(view["thread"]["source"]["withBreakpoints"], Json::array({source["line"]}));
  move("run");
  EXPECT_EQ(view["ending"]["summary"], "exited with status 24");
  move("runBack");
  EXPECT_EQ(step(), at_line);
  move("runBack");
  EXPECT_EQ(step(), 0U);
  move("run");
  EXPECT_EQ(step(), at_line);
}

TEST_F(Playground, ALineStepStopsBeforeCodeThatALibraryCalls) {
  open("../../programs/hello", "");
  go_to(0);
  move("line");
  EXPECT_EQ(place(), "before");
}

TEST_F(Playground, WaitsForKeysAndKnowsWhoWroteWhat) {
  open_lesson("echo");
  move("run");
  EXPECT_EQ(state(), "waiting");
  EXPECT_THAT(view["events"].dump(), HasSubstr("<unfinished ...>"));
  send({{"verb", "type"}}, "ax\177b\r");
  EXPECT_THAT(screen, testing::EndsWith("got ab\r\n"));
  EXPECT_THAT(writer_of("typed+1"), HasSubstr("Written by"));
  EXPECT_THAT(writer_of("counter"), HasSubstr("Nothing has written it"));
  EXPECT_EQ(state(), "ended");
}

TEST_F(Playground, SleepsForTheTimeThatHasPassed) {
  open_lesson("nap");
  move("run");
  send({{"verb", "advance"}, {"instructions", 1}, {"elapsed", 1900}});
  EXPECT_EQ(state(), "waiting");
  send({{"verb", "advance"}, {"instructions", 1}, {"elapsed", 200}});
  EXPECT_EQ(state(), "ended");
}

TEST_F(Playground, PausesAnEndlessLoopAndEndsItWithControlC) {
  open_lesson("forever");
  ask({{"verb", "move"}, {"motion", "run"}});
  EXPECT_EQ(ask({{"verb", "advance"}, {"instructions", 5'000'000}})["state"], "running");
  send({{"verb", "pause"}});
  EXPECT_THAT(place(), HasSubstr("spin"));
  EXPECT_THAT(writer_of("counter"), HasSubstr("Written by spin+"));
  send({{"verb", "type"}}, "\3");
  EXPECT_EQ(view["ending"]["summary"], "killed by SIGINT");
  EXPECT_TRUE(view["ending"]["crash"].is_null());
  move("back");
  EXPECT_THAT(place(), HasSubstr("spin"));
}

TEST_F(Playground, ASliceEndsEvenIfItsInstructionsAreHuge) {
  open_lesson("fill");
  ask({{"verb", "move"}, {"motion", "run"}});
  for (int i = 0; i < 2; ++i) EXPECT_EQ(ask({{"verb", "advance"}, {"instructions", 50'000'000}})["state"], "running");
  send({{"verb", "pause"}});
  EXPECT_THAT(place(), HasSubstr("fill_for_ever+"));
}

TEST_F(Playground, SaysHowManySyscallsOfAStormAreNotListed) {
  open_lesson("storm");
  go_to(the_end);
  EXPECT_THAT(view["events"].dump(), testing::ContainsRegex("[0-9]{4} syscalls came too fast to list"));
}

TEST_F(Playground, ShowsFirstTouchesAsTheyWereAtEachStep) {
  open_lesson("pages");
  toggle_breakpoint("munmap");
  move("run");
  EXPECT_EQ(cells_at("0x10000000"), "W.R");
  move("step");
  EXPECT_EQ(cells_at("0x10000000"), "w.r");
  send({{"verb", "showMemory"}, {"place", "0x10000010"}});
  EXPECT_THAT(panel("selection"), HasSubstr("first written by touch_pages+"));
  const std::uint64_t touch = view["thread"]["selection"]["firstTouch"]["step"];
  go_to(the_end);
  EXPECT_EQ(cells_at("0x10000000"), "...");
  go_to(touch - 1);
  EXPECT_EQ(cells_at("0x10000000"), "...");
  move("step");
  EXPECT_EQ(cells_at("0x10000000"), "W..");
}

TEST_F(Playground, ACrashJumpsToTheStoreThatCausedIt) {
  open("../../programs/overflow", std::string(31, 'A'));
  move("run");
  EXPECT_THAT(report(), HasSubstr("the return address of greet"));
  EXPECT_THAT(place(), HasSubstr("copy+"));
  EXPECT_THAT(panel("stack"), testing::AllOf(HasSubstr("buffer+8"), Not(HasSubstr("overwritten"))));
  move("step");
  EXPECT_THAT(panel("stack"), HasSubstr("overwritten return address"));
  move("run");
  EXPECT_EQ(state(), "ended");
  EXPECT_THAT(place(), HasSubstr("greet+"));
  EXPECT_THAT(panel("stack"), HasSubstr("overwritten return address"));
}

TEST_F(Playground, AHandlersReturnAddressIsSound) {
  open_lesson("signal");
  toggle_breakpoint("spin");
  move("run");
  EXPECT_THAT(panel("stack"), testing::AllOf(HasSubstr(R"("function":"main")"), Not(HasSubstr("overwritten"))));
}

TEST_F(Playground, BlamesASyscallForAnOverflow) {
  open("lessons", "ask", {{"input", std::string(64, 'A')}});
  move("run");
  EXPECT_THAT(report(), HasSubstr("by the read syscall"));
  EXPECT_THAT(panel("stack"), HasSubstr("grid+16"));
  EXPECT_THAT(panel("stack"), Not(HasSubstr("grid+24")));
}

TEST_F(Playground, FindsAnOverflowLongBeforeItsCrash) {
  open_lesson("smash");
  move("run");
  EXPECT_THAT(report(), HasSubstr("the return address of smash_early"));
  EXPECT_THAT(place(), HasSubstr("smash_early+"));
}

TEST_F(Playground, FollowsANullPointerToWhereItWasMade) {
  open_lesson("null");
  move("run");
  EXPECT_THAT(report(), HasSubstr("null pointer"));
  EXPECT_THAT(place(), HasSubstr("forget+"));
}

TEST_F(Playground, ReportsAFailedAssertion) {
  open_lesson("assert");
  move("run");
  EXPECT_EQ(state(), "ended");
  EXPECT_THAT(report(), HasSubstr("failed assertion"));
}

TEST_F(Playground, RefusesWhatItCannotDoAndGoesOn) {
  EXPECT_EQ(ask({{"verb", "view"}})["error"], "no program is loaded");
  const test::ScratchFolder folder;
  folder.write("notes", "hello\n");
  const std::string message = load("hello\n", {"./notes"})["error"];
  EXPECT_EQ("rex64: " + message + "\n", test::run_rex64({"./notes"}, {.folder = folder.path()}).errors);
  open_lesson("");
  EXPECT_THAT(ask({{"verb", "showCode"}, {"place", "mian"}}).dump(), HasSubstr("did you mean main?"));
  go_to(0);
  EXPECT_EQ(ask({{"verb", "move"}, {"motion", "out"}})["error"], "nothing has called this code");
  for (const char* const address : {"0x0", "0xffffffffffffffff"}) {
    send({{"verb", "showCode"}, {"place", address}});
    EXPECT_THAT(writer_of(address), HasSubstr("Nothing"));
  }
}

// Whatever way leads to a step, the machine looks the same there.
TEST_F(Playground, RandomWalksThroughThreadsAndProcessesAgree) {
  open_lesson("family");
  const std::uint64_t of_main = step();
  go_to(the_end);
  EXPECT_EQ(screen, "5000 24\r\n");
  const std::uint64_t last = step();
  const char* const motions[] = {"step", "back", "over", "line", "run", "runBack"};
  toggle_breakpoint("factorial");
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test must repeat.
  for (int round = 0; round < 12; ++round) {
    const std::uint64_t target = of_main + random() % (last - of_main);
    go_to(target);
    const Json registers = view["thread"]["registers"];
    for (int i = 0; i < 4; ++i) move(motions[random() % std::size(motions)]);
    writer_of("counter");
    go_to(target);
    ASSERT_EQ(step(), target);
    ASSERT_EQ(view["thread"]["registers"], registers);
  }
}

}  // namespace
}  // namespace rex64
