#include "inspect.hpp"

#include <cerrno>
#include <fstream>
#include <iterator>

#include "format.hpp"
#include "part.hpp"

namespace rex64::inspect {
namespace {

class Inspection {
 public:
  explicit Inspection(const Settings& settings) : settings_(settings) {}

  void add_file(const Module& file, const ElfListing& elf) {
    add("header", [&] { return describe_header(file, elf); });
    add("segments", [&] { return describe_segments(file, elf); });
    add("sections", [&] { return describe_sections(file, elf); });
    add("symbols", [&] { return describe_symbols(file, elf); });
    add("relocations", [&] { return describe_relocations(file, elf); });
  }

  void add_process(const Machine& machine) {
    trace::Names names(machine);
    names.refresh();
    if (names.modules().empty()) throw Error(Error::Kind::cannot_run, "the program has no code to inspect");
    const Module& program = names.modules().front();
    add_file(program, list_elf(program.file->contents()));
    add("map", [&] { return describe_map(machine, names); });
    add("stack", [&] { return describe_stack(machine, names); });
    add("addresses", [&] { return describe_places(machine, names, settings_.places); });
  }

  // For a file that cannot become a process. False unless it is a library or an object file.
  bool add_unloaded(const std::string& path) {
    std::ifstream stream(path, std::ios::binary);
    std::vector<std::uint8_t> contents(4);
    stream.read(reinterpret_cast<char*>(contents.data()), std::ssize(contents));
    if (!std::ranges::equal(contents, std::string_view("\177ELF"))) return false;
    contents.insert(contents.end(), std::istreambuf_iterator<char>(stream), {});
    const ElfListing elf = list_elf(contents);
    if (is_program(elf) || elf.sections.empty()) return false;
    if (!settings_.places.empty() || is_named("map") || is_named("stack") || is_named("addresses"))
      throw Error(Error::Kind::other, path + " is not a program, so it has no map, stack or addresses");
    add_file({path, 0, {}, std::make_shared<SymbolFile>(std::move(contents))}, elf);
    return true;
  }

  void write() const {
    trace::Output output("-");
    output.write(settings_.writes_json ? trace::to_json(whole_.fields) + '\n' : whole_.text);
    output.flush();
    if (output.error() != 0 && output.error() != EPIPE) {
      throw Error(Error::Kind::other, std::string("cannot write to standard output: ") + std::strerror(output.error()));
    }
  }

 private:
  bool is_named(std::string_view part) const { return std::ranges::count(settings_.parts, part) != 0; }

  void add(std::string_view name, const std::function<Part()>& describe) {
    if (!settings_.parts.empty() && !is_named(name) && (name != "addresses" || settings_.places.empty())) return;
    Part part = describe();
    whole_.text.append(whole_.text.empty() || part.text.empty() ? "" : "\n").append(part.text);
    std::ranges::move(part.fields, std::back_inserter(whole_.fields));
  }

  const Settings& settings_;
  Part whole_;
};

}  // namespace

void inspect(const std::vector<std::string>& command, const Options& options, const Settings& settings) {
  Inspection inspection(settings);
  Machine machine(options);
  try {
    machine.load(command);
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::cannot_run || !inspection.add_unloaded(command.front())) throw;
    return inspection.write();
  }
  inspection.add_process(machine);
  inspection.write();
}

}  // namespace rex64::inspect
