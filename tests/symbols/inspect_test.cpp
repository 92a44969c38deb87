// rex64 inspect, on programs whose contents are known.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/command.hpp"
#include "tests/support/elf_file.hpp"

namespace rex64::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

const std::string crash = REX64_GUESTS "/crash";

json inspect(Words words) {
  words.insert(words.begin(), {"inspect", "--json"});
  return json::parse(run_rex64(words).output);
}

json row_with(const json& rows, const std::string& key, const std::string& value) {
  for (const json& row : rows) {
    if (row.at(key) == value) return row;
  }
  return json::object();
}

u64 number(const json& text) { return std::stoull(text.get<std::string>(), nullptr, 16); }

TEST(Inspect, ListsTheFilesTables) {
  const json all = inspect({crash});
  EXPECT_EQ(all["type"], "DYN");
  EXPECT_THAT(all["libraries"].dump(), HasSubstr("libc.so.6"));
  EXPECT_THAT(row_with(all["segments"], "permissions", "r-x")["sections"].dump(), HasSubstr(".text"));
  EXPECT_EQ(row_with(all["sections"], "name", ".bss")["type"], "NOBITS");
  EXPECT_EQ(row_with(all["symbols"], "name", "_start")["address"], all["entry"]);
  EXPECT_EQ(row_with(all["symbols"], "name", "main")["binding"], "global");
  EXPECT_EQ(row_with(all["symbols"], "name", "_DYNAMIC")["binding"], "local");
  EXPECT_EQ(row_with(all["symbols"], "name", "__cxa_finalize")["binding"], "weak");
  EXPECT_EQ(row_with(all["symbols"], "name", "qsort")["section"], "undefined");
  EXPECT_EQ(row_with(all["relocations"], "symbol", "qsort")["type"], "R_X86_64_JUMP_SLOT");
}

TEST(Inspect, PackedRelocationsHaveTheirAddends) {
  const json all = inspect({crash + "_packed"});
  const json handle = row_with(all["symbols"], "name", "__dso_handle");  // It points to itself.
  EXPECT_EQ(number(row_with(all["relocations"], "address", handle["address"])["addend"]),
            number(handle["address"]) - number(all["bias"]));
}

TEST(Inspect, ListsLibrariesAndObjectFiles) {
  const json object = inspect({crash + ".o"});
  EXPECT_EQ(object["type"], "REL");
  EXPECT_EQ(row_with(object["symbols"], "name", "not_code")["section"], ".data");
  EXPECT_EQ(row_with(object["relocations"], "symbol", "qsort")["section"], ".text");
  EXPECT_EQ(row_with(object["relocations"], "symbol", ".text")["section"], ".eh_frame");
  EXPECT_FALSE(object.contains("map"));
  EXPECT_EQ(row_with(inspect({crash + ".so"})["symbols"], "name", "middle")["binding"], "global");
  EXPECT_THAT(run_rex64({"inspect", "--show", "map", crash + ".so"}).errors, HasSubstr("is not a program"));
}

TEST(Inspect, ShowsTheProcess) {
  const json all = inspect({crash, "--show", "map,stack", "--", "--json"});
  EXPECT_EQ(all.size(), 2U);
  EXPECT_EQ(row_with(all["map"], "name", "[stack]")["permissions"], "rw-");
  EXPECT_EQ(all["stack"][0]["value"], "0x2");
  EXPECT_EQ(all["stack"][2]["label"], "argv[1] \"--json\"");
}

TEST(Inspect, TranslatesAddresses) {
  const json places =
      inspect({"--address", "not_code", "--address", "zero", "--address", "0x8040201abc", crash})["addresses"];
  EXPECT_EQ(places[0]["section"], ".data");
  EXPECT_EQ(read_file(crash).at(number(places[0]["file_offset"])), '\xc3');
  EXPECT_EQ(places[1]["section"], ".bss");
  EXPECT_FALSE(places[1].contains("file_offset"));
  EXPECT_EQ(places[2]["mapped"], false);
  for (const char* level : {"pml4", "pdpt", "pd", "pt"}) EXPECT_EQ(places[2][level], 1);
  EXPECT_EQ(places[2]["page_offset"], "0xabc");
}

TEST(Inspect, AFileWithoutSectionsHasEveryPart) {
  const ScratchFolder scratch;
  const Outcome outcome = run_rex64({"inspect", scratch.write("bare", ElfFile().bytes())});
  EXPECT_EQ(outcome.ending(), "status 0");
  for (const char* words : {"entry        0x400200", "LOAD", "Symbols: none", "0x400000 +---", "argc"}) {
    EXPECT_THAT(outcome.output, HasSubstr(words));
  }
}

TEST(Inspect, RefusesWhatItCannotShow) {
  EXPECT_EQ(run_rex64({"inspect", "./no-such-file"}).status, 127);
  EXPECT_EQ(run_rex64({"inspect", "--show", "all", crash}).status, 125);
  EXPECT_EQ(run_rex64({"inspect", crash, "--jsno"}).status, 125);
  const Outcome outcome = run_rex64({"inspect", "--address", "middel", crash});
  EXPECT_EQ(outcome.status, 125);
  EXPECT_THAT(outcome.errors, HasSubstr("middle"));
}

}  // namespace
}  // namespace rex64::test
