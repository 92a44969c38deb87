// What most files include, for QuickBuild.cmake to precompile.
#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <cmath>
#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

#if __has_include(<fmt/format.h>)
#include <fmt/format.h>
#endif
