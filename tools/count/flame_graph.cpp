// Folded stacks, and the same drawn as an SVG that needs nothing else.
#include <fmt/format.h>

#include <algorithm>

#include "formats.hpp"

namespace rex64::count {
namespace {

constexpr int row_height = 18;
constexpr int header_height = 52;
constexpr double narrowest = 0.02;  // In per cent.

// A click widens a box to the page. The script only moves boxes, whose names it never touches.
constexpr std::string_view head = R"(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="100%" height="{height}" font-family="sans-serif" font-size="12">
<style>#boxes svg {{ cursor: pointer }} #boxes svg:hover rect {{ stroke: #000 }} #boxes rect {{ stroke: #fff }}</style>
<rect width="100%" height="100%" fill="#fff"/>
<text x="8" y="22" font-size="16" font-weight="bold">{title}</text>
<text x="8" y="40" fill="#555">Width is instructions, and callees lie below their callers. Click a box to zoom in, and the top one to zoom out.</text>
<g id="boxes">
)";
constexpr std::string_view tail = R"(</g>
<script><![CDATA[
const boxes = [...document.getElementById("boxes").children].map(box => (
  {box, x: parseFloat(box.getAttribute("x")), width: parseFloat(box.getAttribute("width"))}));
for (const chosen of boxes) chosen.box.onclick = () => {
  for (const {box, x, width} of boxes) {
    const left = Math.max(x - chosen.x, 0), right = Math.min(x + width - chosen.x, chosen.width);
    box.style.display = right - left > 1e-5 ? "" : "none";
    box.setAttribute("x", 100 * left / chosen.width + "%");
    box.setAttribute("width", 100 * Math.max(right - left, 0) / chosen.width + "%");
  }
};
]]></script>
</svg>
)";

std::string name_of(const Profile& profile, const Profile::Stack& stack) {
  return stack.function == Profile::nobody ? "[other stacks]" : printable(profile.functions[stack.function].name);
}

// Of text that is printable already. XML also bans U+FFFE and U+FFFF.
std::string escaped(std::string_view text) {
  std::string safe;
  for (const char letter : text) {
    safe += letter == '&' || letter == '<' || letter == '>' ? fmt::format("&#{};", int{letter}) : std::string{letter};
    if (safe.ends_with("\uFFFE") || safe.ends_with("\uFFFF")) safe.replace(safe.size() - 3, 3, "\uFFFD");
  }
  return safe;
}

// The program is warm and its libraries are cool. A function has the same shade in every graph.
std::string colour_of(const Profile::Function& function, const Report& report) {
  u32 hash = 0;
  for (const char letter : function.name) hash = hash * 31 + static_cast<trace::u8>(letter);
  const u32 shade = (hash * 0x9e37'79b9 >> 24) * 60 / 256;
  const bool is_program = std::ranges::count(report.processes, function.module, &Report::Process::program) > 0;
  return is_program ? fmt::format("rgb(250,{},{})", 150 + shade, 90 + shade / 2)
                    : fmt::format("rgb({},{},235)", 130 + shade, 180 + shade / 2);
}

}  // namespace

std::string to_folded(const Profile& profile) {
  std::map<std::string, u64> lines;
  for (const Profile::Stack& stack : profile.stacks) {
    if (stack.instructions == 0) continue;
    std::vector<std::string> names;
    for (const Profile::Stack* part = &stack; part != profile.stacks.data(); part = &profile.stacks[part->parent])
      std::ranges::replace(names.emplace_back(name_of(profile, *part)), ';', ':');
    lines[fmt::to_string(fmt::join(names.rbegin(), names.rend(), ";"))] += stack.instructions;
  }
  std::string text;
  for (const auto& [names, count] : lines) text += fmt::format("{} {}\n", names, count);
  return text;
}

std::string to_flame_graph(const Report& report, const Profile& profile) {
  struct Box {
    u64 width = 0;
    u64 left = 0;
    int row = 0;
    std::vector<std::size_t> children;
  };
  const std::vector<Profile::Stack>& stacks = profile.stacks;
  std::vector<Box> boxes(stacks.size());
  for (std::size_t i = stacks.size(); --i > 0;) {
    boxes[stacks[i].parent].width += boxes[i].width += stacks[i].instructions;
    boxes[stacks[i].parent].children.push_back(i);
  }
  const auto share = [&](u64 count) {
    return 100.0 * static_cast<double>(count) / static_cast<double>(std::max<u64>(boxes[0].width, 1));
  };

  std::string text;
  int rows = 1;
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    Box& box = boxes[i];
    if (share(box.width) < narrowest) continue;
    std::ranges::sort(box.children, {}, [&](std::size_t child) { return std::pair(~boxes[child].width, child); });
    u64 left = box.left;
    for (const std::size_t child : box.children) {
      boxes[child].left = std::exchange(left, left + boxes[child].width);
      boxes[child].row = box.row + 1;
    }
    rows = std::max(rows, box.row + 1);
    text += fmt::format(R"(<svg x="{:.6f}%" y="{}" width="{:.6f}%" height="{}"><title>{name}: {} instructions, {:.2f}%)"
                        R"(</title><rect width="100%" height="100%" fill="{}"/><text x="4" y="13">{name}</text></svg>)"
                        "\n",
                        share(box.left), header_height + box.row * row_height, share(box.width), row_height,
                        with_commas(box.width), share(box.width),
                        i == 0 ? "#ccc" : colour_of(profile.functions[stacks[i].function], report),
                        fmt::arg("name", i == 0 ? "all" : escaped(name_of(profile, stacks[i]))));
  }
  const std::string title = fmt::format("{}: {} instructions{}", report.name, with_commas(report.totals[instructions]),
                                        report.status == 0 ? "" : " (failed: " + report.ending + ")");
  return fmt::format(head, fmt::arg("height", header_height + rows * row_height + 8),
                     fmt::arg("title", escaped(printable(title))))
      .append(text)
      .append(tail);
}

}  // namespace rex64::count
