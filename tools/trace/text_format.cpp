// The trace for people: aligned columns, in colour on a terminal.
#include <fmt/core.h>

#include <cmath>
#include <cstdlib>

#include "format.hpp"
#include "source_files.hpp"

namespace rex64::trace {
namespace {

constexpr int step_width = 7;
constexpr std::size_t location_width = 20;
constexpr std::size_t instruction_end = location_width + 2 + 30;
constexpr std::size_t deepest_indent = 32;
constexpr std::size_t room_for_changes = 2048;  // For all registers at once.

// ANSI escapes, or nothing.
struct Palette {
  std::string_view dim{}, location{}, source{}, changed{}, read{}, written{}, event{}, alarm{}, plain{};
};
constexpr Palette colours{"\x1b[2m",  "\x1b[36m", "\x1b[1m",    "\x1b[32m", "\x1b[34m",
                          "\x1b[35m", "\x1b[33m", "\x1b[1;31m", "\x1b[0m"};

bool wants_colours(const Output& output, Colour choice) {
  const char* const refusal = std::getenv("NO_COLOR");
  return choice == Colour::automatic ? output.shows_colours() && !(refusal && *refusal) : choice == Colour::always;
}

// The parts of an instruction's line that are the same each time it runs.
struct Site {
  u64 source_key = 0;
  u32 size = 0;        // Of the location and the instruction.
  u8 gap = 0;          // The spaces between those and the first change.
  u8 float_size = 0;   // When its result is one floating-point number in a vector register.
  std::string text;    // With the gap, and with spaces to fill a Pen's overshoot.
  std::string source;  // The line that announces its source line.
};

template <class T>
T load(std::span<const u8> bytes) {
  T value{};
  std::memcpy(&value, bytes.data(), sizeof value);
  return value;
}

std::string describe_x87(std::span<const u8> bytes) {
  const auto top = load<std::uint16_t>(bytes.subspan(8));
  const int exponent = (top & 0x7fff) - 16383;
  const u64 significand = load<u64>(bytes);
  if (significand != 0 && std::abs(exponent) > 1000) return hex(bytes);  // No double comes near it.
  return fmt::format("{}", std::ldexp(static_cast<double>(significand), exponent - 63) * (top >> 15 ? -1 : 1));
}

u8 float_size_of(std::string_view mnemonic) {
  if (mnemonic.starts_with('v')) mnemonic.remove_prefix(1);
  if (mnemonic.starts_with('p') || mnemonic.starts_with("cmp") || mnemonic.starts_with("broadcast")) return 0;
  return mnemonic.ends_with("sd") ? sizeof(double) : mnemonic.ends_with("ss") ? sizeof(float) : 0;
}

// Little-endian bytes as one number. `bytes` may be read up to the next multiple of eight.
[[gnu::always_inline]] inline void put_number(Pen& pen, const u8* bytes, std::size_t size) {
  const auto word = [&](std::size_t index) {
    const std::size_t bits = 8 * std::min(size - 8 * index, sizeof(u64));
    return load<u64>({bytes + 8 * index, sizeof(u64)}) << (64 - bits) >> (64 - bits);
  };
  std::size_t index = (size - 1) / 8;
  while (index > 0 && word(index) == 0) --index;
  (pen << "0x").hex(word(index));
  while (index-- > 0) pen.hex(word(index), 16);
}

template <bool has_colours>
class TextFormat final : public Format {
 public:
  TextFormat(Output& output, const Settings& settings) : output_(output), settings_(settings) {}

  void write(const Step& step, Names& names, std::string_view fault) override {
    end_line();
    const Site& site = sites_.find(step, names.version(), [&] { return describe(step, names); });
    if (std::exchange(source_key_, site.source_key) != site.source_key) output_.write(site.source);

    Pen pen = output_.reserve(site.text.size() + room_for_changes + step.accesses.size() * (Names::longest + 128));
    put_margin(pen, step.at);
    const Pen without_changes(pen.place() + site.size);
    const char* const changes = pen.padded(site.text.data(), site.size + site.gap).place();

    put_registers(pen, step, site);
    for (const MemoryAccess& access : step.accesses) put_access(pen, access, step, names);
    if (!fault.empty()) pen << "  " << palette.alarm << fault << palette.plain;
    if (!step.is_complete) pen << "  (to be continued)";
    if (pen.place() == changes) pen = without_changes;
    output_.keep(pen << '\n');
  }

  void write(const Event& event, std::size_t depth) override {
    const bool closes_open_line = event.role == Event::Role::closes && open_line_ == event.at.tid;
    if (closes_open_line) {
      open_line_.reset();
      return output_.write(event.text + '\n');
    }
    end_line();
    source_key_ = 0;
    std::string indent(2 * (depth % deepest_indent), ' ');
    if (depth >= deepest_indent) indent.insert(0, fmt::format("(+{}) ", depth - depth % deepest_indent));

    Pen pen = output_.reserve(Pen::overshoot);
    put_margin(pen, event.at);
    output_.keep(pen);
    output_.write(indent);
    if (event.role == Event::Role::opens) {
      open_line_ = event.at.tid;
      return output_.write(event.text);
    }
    if (event.role == Event::Role::closes) return output_.write(fmt::format("}} {}{}\n", event.subject, event.text));
    write_lines(event, step_width + 4 + indent.size());
  }

  // A function's line stays open, so that its result can join it if nothing comes between.
  void end_line() override {
    if (std::exchange(open_line_, std::nullopt)) output_.write(" {\n");
  }

  void show_threads() override { shows_threads_ = true; }

 private:
  static constexpr Palette palette = has_colours ? colours : Palette{};

  void write_lines(const Event& event, std::size_t indent) {
    std::string_view text = event.text;
    const std::string_view first = text.substr(0, text.find('\n'));
    const bool is_alarming = event.type == "signal" || event.type == "overwrite" || event.type == "origin";
    output_.write(fmt::format("{}{}{}\n", is_alarming ? palette.alarm : palette.event, first, palette.plain));
    for (text.remove_prefix(first.size()); !text.empty();) {
      text.remove_prefix(1);
      const std::string_view line = text.substr(0, text.find('\n'));
      output_.write(fmt::format("{:{}}{}\n", "", indent, line));
      text.remove_prefix(line.size());
    }
  }

  // All but the last two digits of the step are mostly as they were.
  [[gnu::always_inline]] void put_margin(Pen& pen, const Moment& at) {
    pen << palette.dim;
    if (at.step < 100) {
      pen.decimal(at.step, step_width);
    } else {
      if (std::exchange(hundreds_, at.step / 100) != at.step / 100)
        hundreds_size_ = Pen(hundreds_text_.data()).decimal(hundreds_, step_width - 2).place() - hundreds_text_.data();
      pen.padded(hundreds_text_.data(), hundreds_size_)
          << static_cast<char>('0' + at.step / 10 % 10) << static_cast<char>('0' + at.step % 10);
    }
    if (shows_threads_) (pen << " [").decimal(at.tid) << ']';
    pen << palette.plain << "  ";
  }

  Site describe(const Step& step, Names& names) {
    const std::string location = names.of_code(step.at.address);
    const auto instruction = disassemble(step.bytes, step.at.address, settings_.syntax, names.for_operands());
    const std::string text = instruction ? instruction->text : "(no instruction)";
    const std::size_t width = std::max(location.size(), location_width) + 2 + text.size();
    Site site{.gap = static_cast<u8>(instruction_end - std::min(width, instruction_end)),
              .float_size = instruction ? float_size_of(instruction->mnemonic) : u8{0},
              .text = fmt::format("{}{:{}}{}  {}", palette.location, location, location_width, palette.plain, text),
              .source = {}};
    site.size = site.text.size();
    site.text.resize(std::max(site.text.size() + site.gap, Pen::overshoot), ' ');
    if (const auto line = names.line_at(step.at.address)) {
      const std::string quoted = settings_.quotes_source ? sources_.line(line->path, line->number) : "";
      site.source = fmt::format("{:{}}{}{}{}{}{}\n", "", step_width + 2, palette.source, line->brief(),
                                quoted.empty() ? "" : "  ", quoted, palette.plain);
      site.source_key = std::hash<std::string>{}(site.source);
    }
    return site;
  }

  [[gnu::always_inline]] static void put_registers(Pen& pen, const Step& step, const Site& site) {
    u32 changed = 0;
#pragma GCC unroll 16
    for (u32 i = 0; i < 16; ++i) changed |= u32{step.after.gpr[i] != step.before.gpr[i]} << i;
    const u32 flipped = flipped_flags(step);
    if (changed == 0 && flipped == 0 && step.other_changes.empty()) return;

    pen << ' ' << palette.changed;
    for (; changed != 0; changed &= changed - 1) {
      const int number = std::countr_zero(changed);
      std::memcpy((pen << ' ').place(), gpr_names[number].data(), 3);  // With a short name's zero.
      pen = Pen(pen.place() + gpr_names[number].size());
      (pen << "=0x").hex(step.after.gpr[number]);
    }
    for (const RegisterChange& change : step.other_changes) pen = put_other_register(pen, change, site);
    for (u32 rest = flipped; rest != 0; rest &= rest - 1) {
      const int bit = std::countr_zero(rest);
      pen << ' ' << flag_names[bit][0] << flag_names[bit][1] << '='
          << static_cast<char>('0' + (step.after.rflags >> bit & 1));
    }
    pen << palette.plain;
  }

  [[gnu::noinline]] static Pen put_other_register(Pen pen, const RegisterChange& change, const Site& site) {
    pen << ' ' << change.name << '=';
    if (change.name.starts_with("st")) {
      pen << describe_x87(change.value);
    } else if (change.value.size() < 16) {
      pen << hex(change.value);
    } else if (site.float_size == sizeof(double)) {
      pen << fmt::format("{}", load<double>(change.value));
    } else if (site.float_size == sizeof(float)) {
      pen << fmt::format("{}", load<float>(change.value));
    } else {
      put_number(pen, change.value.data(), change.value.size());
    }
    return pen;
  }

  [[gnu::always_inline]] static void put_access(Pen& pen, const MemoryAccess& access, const Step& step, Names& names) {
    const Names::Data& place = names.of_data(access.address, step.before.gpr[gpr::rsp]);
    pen << "  " << (access.is_write ? palette.written : palette.read) << '[' << place.name;
    if (!place.is_exact) (pen << " 0x").hex(access.address);
    const bool is_cut = access.size > access.value.size();
    if (is_cut || step.kind == InstructionKind::repeated_string) (pen << ", ").decimal(access.size) << " bytes";
    pen << ']';
    if (is_cut) {
      pen << (access.is_write ? " written" : " read");
    } else {
      put_number(pen << (access.is_write ? " <- " : " -> "), access.value.data(), access.size);
    }
    pen << palette.plain;
  }

  Output& output_;
  const Settings& settings_;
  InstructionCache<Site> sites_;
  SourceFiles sources_;
  u64 source_key_ = 0;
  u64 hundreds_ = 0;
  std::size_t hundreds_size_ = 0;
  std::array<char, Pen::overshoot> hundreds_text_{};
  std::optional<int> open_line_;  // Its thread.
  bool shows_threads_ = false;
};

}  // namespace

std::unique_ptr<Format> make_text_format(Output& output, const Settings& settings) {
  if (wants_colours(output, settings.colour)) return std::make_unique<TextFormat<true>>(output, settings);
  return std::make_unique<TextFormat<false>>(output, settings);
}

}  // namespace rex64::trace
