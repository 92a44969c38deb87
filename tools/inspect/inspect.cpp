#include "inspect.hpp"

#include <cerrno>
#include <iterator>

#include "format.hpp"
#include "part.hpp"

namespace rex64::inspect {

void inspect(const Machine& machine, const Settings& settings) {
  trace::Names names(machine);
  names.refresh();
  if (names.modules().empty()) throw Error(Error::Kind::cannot_run, "the program has no code to inspect");
  const Module& program = names.modules().front();
  const ElfListing elf = list_elf(program.file->contents());

  Part whole;
  const auto add = [&](std::string_view name, const std::function<Part()>& describe) {
    const bool is_chosen = settings.parts.empty() || std::ranges::count(settings.parts, name) != 0;
    if (!is_chosen && (name != "addresses" || settings.places.empty())) return;
    Part part = describe();
    whole.text.append(whole.text.empty() || part.text.empty() ? "" : "\n").append(part.text);
    std::ranges::move(part.fields, std::back_inserter(whole.fields));
  };
  add("header", [&] { return describe_header(program, elf); });
  add("segments", [&] { return describe_segments(program, elf); });
  add("sections", [&] { return describe_sections(program, elf); });
  add("symbols", [&] { return describe_symbols(program, elf); });
  add("relocations", [&] { return describe_relocations(program, elf); });
  add("map", [&] { return describe_map(machine, names); });
  add("stack", [&] { return describe_stack(machine, names); });
  add("addresses", [&] { return describe_places(machine, names, settings.places); });

  trace::Output output("-");
  output.write(settings.writes_json ? trace::to_json(whole.fields) + '\n' : whole.text);
  output.flush();
  if (output.error() != 0 && output.error() != EPIPE) {
    throw Error(Error::Kind::other, std::string("cannot write to standard output: ") + std::strerror(output.error()));
  }
}

}  // namespace rex64::inspect
