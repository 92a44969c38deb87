// Chooses addresses for a program and its interpreter, and maps their segments.
#include "loader/load.hpp"

#include <algorithm>

#include "loader/stack.hpp"
#include "loader/vdso.hpp"

namespace rex64::loader {
namespace {

// Where a position-independent program goes: two thirds of the way up, which is Linux's ELF_ET_DYN_BASE.
constexpr u64 position_independent_base = user_space_end / 3 * 2;
constexpr u64 low_base = 0x10'8000;
constexpr u64 lowest_free_address = 0x10000;

auto does_not_fit() {
  return tl::unexpected(Error{Failure::no_memory, "its segments do not fit in the address space"});
}

// Mappings start below the room that the stack may grow into.
u64 choose_mmap_base(u64 stack_limit) {
  const u64 room = std::min(stack_limit, user_space_end) + emu::RegionMap::stack_guard_gap;
  return emu::page_ceiling(user_space_end - std::clamp<u64>(room, 128 << 20, user_space_end / 6 * 5));
}

// The pages that a file's segments span, at the file's own addresses.
emu::Range extent(const Elf& file) {
  emu::Range pages{user_space_end, 0};
  for (const Segment& segment : file.segments) {
    pages.start = std::min(pages.start, emu::page_floor(segment.address));
    pages.end = std::max(pages.end, emu::page_ceiling(segment.address + segment.memory_size));
  }
  return pages;
}

// The distance from a file's own addresses to those that it gets. It wraps when the file moves down.
std::optional<u64> choose_bias(const emu::RegionMap& regions, const Elf& file, std::optional<u64> base, u64 mmap_base) {
  const emu::Range pages = extent(file);
  const auto bias_for = [&](u64 start) -> std::optional<u64> {
    const bool fits =
        pages.size() != 0 && pages.size() <= user_space_end - start && regions.is_free({start, start + pages.size()});
    return fits ? std::optional(start - pages.start) : std::nullopt;
  };
  if (!file.is_position_independent) return bias_for(pages.start);
  if (base) return bias_for(*base & -file.alignment);
  if (pages.start >= lowest_free_address && bias_for(pages.start)) return 0;
  const auto gap = regions.highest_gap(std::max(pages.size(), emu::page_size), {lowest_free_address, mmap_base});
  return gap ? bias_for(*gap & -file.alignment) : std::nullopt;
}

// Whole pages are mapped, so a segment shows its neighbours' bytes, and replaces an earlier one where they share a
// page.
void map_segment(emu::AddressSpace& space, const Elf& file, const Segment& segment, u64 bias) {
  const u64 start = segment.address + bias;
  const u64 file_end = start + segment.file_size;
  emu::Range zeroes{emu::page_floor(start), emu::page_ceiling(start + segment.memory_size)};
  if (segment.file_size != 0) {
    zeroes.start = emu::page_ceiling(file_end);
    space.map({.range = {emu::page_floor(start), zeroes.start},
               .protection = segment.protection,
               .object = file.file,
               .offset = emu::page_floor(segment.file_offset),
               .name = file.path});
    // The bss begins within the file's last page. The view is empty for a read-only segment, which Linux leaves too.
    if (segment.memory_size > segment.file_size && file_end != zeroes.start) {
      std::ranges::fill(space.view(file_end, zeroes.start - file_end, emu::Access::write), 0);
    }
  }
  if (segment.memory_size != 0 && zeroes.size() != 0) {
    space.map({.range = zeroes, .protection = {.read = true, .write = true, .execute = segment.protection.execute}});
  }
}

// Returns the file's bias. Without a base, a position-independent file goes among the mappings.
std::optional<u64> map_file(emu::AddressSpace& space, const Elf& file, std::optional<u64> base, u64 mmap_base) {
  const auto bias = choose_bias(space.regions(), file, base, mmap_base);
  if (!bias) return std::nullopt;
  for (const Segment& segment : file.segments) map_segment(space, file, segment, *bias);
  return bias;
}

// What Linux calls code and data: the executable segments, and from the last segment on.
void record_code_and_data(Image& image, const Elf& program, u64 bias) {
  for (const Segment& segment : program.segments) {
    const emu::Range bytes{segment.address + bias, segment.address + segment.file_size + bias};
    image.data = {std::max(image.data.start, bytes.start), std::max(image.data.end, bytes.end)};
    if (!segment.protection.execute) continue;
    if (image.code == emu::Range{}) image.code = bytes;
    image.code = {std::min(image.code.start, bytes.start), std::max(image.code.end, bytes.end)};
  }
}

}  // namespace

Result<Image> load(emu::AddressSpace& space, const Elf& program, const Elf* interpreter, const Launch& launch) {
  Image image;
  image.mmap_base = choose_mmap_base(launch.stack_limit);
  if (const auto stack = map_stack(space, launch, program.has_executable_stack); !stack) {
    return tl::unexpected(stack.error());
  }

  std::optional<u64> base;
  if (interpreter || launch.loads_low) base = launch.loads_low ? low_base : position_independent_base;
  const auto bias = map_file(space, program, base, image.mmap_base);
  if (!bias) return does_not_fit();
  record_code_and_data(image, program, *bias);
  // A static PIE lies among the mappings, where a heap would have no room to grow.
  const bool is_static_pie = program.is_position_independent && !base;
  image.program_break = is_static_pie ? emu::page_ceiling(position_independent_base) : extent(program).end + *bias;

  Placement placement{
      .headers = program.headers_address + *bias, .header_count = program.header_count, .entry = program.entry + *bias};
  image.cpu.rip = placement.entry;
  if (interpreter) {
    const auto interpreter_bias = map_file(space, *interpreter, std::nullopt, image.mmap_base);
    if (!interpreter_bias) return does_not_fit();
    placement.interpreter = *interpreter_bias;
    image.cpu.rip = interpreter->entry + *interpreter_bias;
  }

  const auto vdso_area = space.regions().highest_gap(vdso_area_size, {lowest_free_address, image.mmap_base});
  if (!vdso_area) return does_not_fit();
  placement.vdso = map_vdso(space, *vdso_area);

  return fill_stack(space, launch, placement, image).map([&] { return std::move(image); });
}

}  // namespace rex64::loader
