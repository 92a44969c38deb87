// Names of C++ and Rust. The mangled ones come from GCC and rustc.
#include "api/debug_info/demangle.hpp"

#include <gtest/gtest.h>

namespace rex64::api {
namespace {

const std::pair<std::string, std::string> names[] = {
    {"_ZN4shop5twiceIiEET_S1_", "int shop::twice<int>(int)"},
    {"_ZN4shop17hold_for_customerEv", "shop::hold_for_customer()"},
    {"_ZN4shop4main17h00330a5efbb668baE", "shop::main"},
    {"_ZN4shop4keep17h1952473a733ac712E.llvm.1234567", "shop::keep"},
    {"_ZN4shop4main28_$u7b$$u7b$closure$u7d$$u7d$17h7d991359c6670363E", "shop::main::{{closure}}"},
    {"_ZN49_$LT$shop..Cart$u20$as$u20$core..fmt..Display$GT$3fmt17h9976ead8c5b533faE",
     "<shop::Cart as core::fmt::Display>::fmt"},
    {"_RNvCsbxQjNsTKZZh_4shop4main.llvm.1234567", "shop::main"},
    {"_RNCNvCsbxQjNsTKZZh_4shop4main0B3_", "shop::main::{closure#0}"},
    {"_RNvXs_CsbxQjNsTKZZh_4shopNtB4_4CartNtNtCsgEmfK2I1SDS_4core3fmt7Display3fmt",
     "<shop::Cart as core::fmt::Display>::fmt"},
    {"_RNvMCsbxQjNsTKZZh_4shopINtB2_4GridKln3_Kb1_E3newB2_", "<shop::Grid<-3, true>>::new"},
    {"_RINvCsbxQjNsTKZZh_4shop4keepThQAxj4_PeEEB2_", "shop::keep::<(u8, &mut [i64; 4], *const str)>"},
    {"_RINvCsbxQjNsTKZZh_4shop4keepFUKCmEdEB2_", "shop::keep::<unsafe extern \"C\" fn(u32) -> f64>"},
    {"_RINvCsbxQjNsTKZZh_4shop4keepDNtNtNtNtCsgEmfK2I1SDS_4core4iter6traits8iterator8Iteratorp4ItemhNtNtBz_"
     "6marker4SendEL_EB2_",
     "shop::keep::<dyn core::iter::traits::iterator::Iterator<Item = u8> + core::marker::Send>"},
};

TEST(Demangle, GivesWhatTheProgrammerWrote) {
  for (const auto& [mangled, readable] : names) EXPECT_EQ(demangled(mangled), readable);
}

TEST(Demangle, LeavesOtherNamesAlone) {
  for (const char* const name : {"", "main", "_R", "_RC4_init", "_RING_SIZE", "_RNvCs_4shop9main", "_ZN", "_ZN17h"})
    EXPECT_EQ(demangled(name), name);
}

TEST(Demangle, RefusesNamesWithoutBounds) {
  // Each tuple is a pair of the one before.
  std::string doubling = "INvC1a1fTuuE";
  for (const char earlier : std::string_view("7bjrzHPX")) doubling += {'T', 'B', earlier, '_', 'B', earlier, '_', 'E'};
  EXPECT_TRUE(rust_name("_R" + doubling.substr(0, 28) + "E"));
  for (const std::string& name :
       {"_R" + doubling + "E", std::string("_RNvB_1a"), "_RINvC1a1f" + std::string(4000, 'S') + "uE"})
    EXPECT_FALSE(rust_name(name)) << name;
}

}  // namespace
}  // namespace rex64::api
