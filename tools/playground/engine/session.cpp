#include "session.hpp"

#include <nlohmann/json.hpp>

#include "crash.hpp"
#include "panels.hpp"
#include "rex64/elf.hpp"
#include "value_trail.hpp"
#include "writer.hpp"

namespace rex64::playground {

NLOHMANN_JSON_SERIALIZE_ENUM(Driver::Motion, {{Driver::Motion::step, "step"},
                                              {Driver::Motion::line, "line"},
                                              {Driver::Motion::over, "over"},
                                              {Driver::Motion::out, "out"},
                                              {Driver::Motion::run, "run"},
                                              {Driver::Motion::back, "back"},
                                              {Driver::Motion::run_back, "runBack"},
                                              {Driver::Motion::go_to, "goTo"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Driver::State, {{Driver::State::paused, "paused"},
                                             {Driver::State::running, "running"},
                                             {Driver::State::waiting, "waiting"},
                                             {Driver::State::ended, "ended"}})

namespace {

constexpr u64 memory_shown = 256;
constexpr u64 memory_row = 8;

// A loaded program, and what the page is looking at.
class Workbench {
 public:
  explicit Workbench(Launch launch) : driver_(std::move(launch)) {}

  Json handle(const std::string& verb, const Json& request, std::string_view data) {
    names_.refresh();
    if (verb == "advance") return advance(request);
    if (verb == "view") return view(request);
    if (verb == "move") {
      driver_.start(request.at("motion"), request.value("step", u64{0}));
      code_focus_.reset();
      writer_ = nullptr;
    } else if (verb == "pause") {
      driver_.pause();
    } else if (verb == "type") {
      type(data);
    } else if (verb == "resize") {
      driver_.machine.resize_terminal(request.at("rows"), request.at("columns"));
    } else if (verb == "toggleBreakpoint") {
      toggle(request.contains("line") ? addresses_of_line(names_, request.at("path"), request.at("line"))
                                      : trace::addresses_of(request.at("place"), names_),
             request);
    } else if (verb == "showCode") {
      code_focus_ = address_of(request);
    } else if (verb == "showMemory") {
      select({address_of(request), address_of(request) + request.value("size", u64{1})});
    } else if (verb == "scrollMemory") {
      memory_start_ += request.at("rows").get<i64>() * memory_row;
    } else if (verb == "selectThread") {
      driver_.pause();
      driver_.select(request.at("tid"));
      code_focus_.reset();
    } else if (verb == "findWriter") {
      find_writer();
    } else if (verb == "goToCause") {
      go_to_cause();
    } else {
      throw Error(Error::Kind::other, "there is no request " + verb);
    }
    return status();
  }

  Json status() const {
    return {{"state", driver_.state()}, {"step", driver_.position()}, {"stepOfMain", driver_.step_of_main()}};
  }

  std::string_view output() const { return output_; }

 private:
  Json advance(const Json& request) {
    const bool was_moving = driver_.state() != Driver::State::ended;
    driver_.advance(request.at("instructions"), std::chrono::milliseconds(request.value("elapsed", 0)));
    const auto& ending = driver_.ending();
    const bool has_crashed = ending && (ending->fault || !ending->details.empty());
    if (was_moving && driver_.state() == Driver::State::ended && has_crashed && !crash_) {
      crash_ = explain_crash(driver_);
      if (driver_.motion() == Driver::Motion::run && crash_->cause < driver_.length()) go_to_cause();
    }
    return status();
  }

  // Keys reach the present, so the view runs there. A program whose end is on record can take none.
  void type(std::string_view keys) {
    if (driver_.ending()) return;
    driver_.machine.type(keys);
    if (driver_.state() == Driver::State::paused) driver_.start(Driver::Motion::run);
  }

  void go_to_cause() {
    if (!crash_) throw Error(Error::Kind::other, "the program has not crashed");
    driver_.start(Driver::Motion::go_to, crash_->cause - (crash_->cause < driver_.length()));
    code_focus_.reset();
    if (crash_->spoiled) select({*crash_->spoiled, *crash_->spoiled + 1});
  }

  // A register, a symbol or an address.
  u64 address_of(const Json& request) const {
    std::string place = request.at("place");
    if (place.starts_with('%') || place.starts_with('$')) place.erase(0, 1);
    const Registers registers = driver_.machine.registers();
    if (place == "rip") return registers.rip;
    for (std::size_t i = 0; i < trace::gpr_names.size(); ++i) {
      if (place == trace::gpr_names[i]) return trace::general_registers(registers)[i];
    }
    return trace::addresses_of(place, names_).front();
  }

  // A line's mark stands for a breakpoint on any of its instructions.
  void toggle(const std::vector<u64>& addresses, const Json& request) {
    const auto is_meant = [&](u64 address) {
      const auto line = request.contains("line") ? names_.line_at(address) : std::nullopt;
      return std::ranges::count(addresses, address) != 0 ||
             (line && line->number == request.at("line") && line->path == request.value("path", ""));
    };
    if (std::erase_if(driver_.breakpoints, is_meant) == 0)
      driver_.breakpoints.insert(addresses.begin(), addresses.end());
  }

  void select(AddressRange bytes) {
    selection_ = bytes;
    writer_ = nullptr;
    bring_into_view(bytes.start);
  }

  void bring_into_view(u64 address) {
    if (address - memory_start_ < memory_shown) return;
    memory_start_ = address - address % memory_row - std::min(address - address % memory_row, memory_shown / 4);
  }

  void find_writer() {
    if (!selection_) throw Error(Error::Kind::other, "choose a byte first");
    driver_.pause();
    const auto [text, step] = tell_last_writer(driver_, *selection_, syntax_);
    writer_ = {{"text", text}, {"step", step > 0 ? Json(step) : Json()}};
  }

  Json describe_ending() const {
    const auto& ending = driver_.ending();
    if (!ending) return {};
    Json crash;
    if (crash_) {
      Json findings = Json::array();
      for (const auto& [step, is_instruction, text] : crash_->findings) {
        findings.push_back({{"step", step}, {"isInstruction", is_instruction}, {"text", text}});
      }
      crash = {{"details", ending->details}, {"findings", findings}, {"cause", crash_->cause}};
    }
    const std::string summary = ending->signal != 0 ? "killed by " + signal_name(ending->signal) : ending->message;
    return {{"summary", summary},
            {"message", ending->message},
            {"isSuccess", ending->reason == Stop::Reason::exited && ending->status == 0},
            {"crash", crash}};
  }

  Json view(const Json& request) {
    const bool stands_still = driver_.state() != Driver::State::running;
    if (stands_still) calls_.cover_place(request.value("showsLibraries", false));
    syntax_ = request.value("syntax", "att") == "intel" ? Syntax::intel : Syntax::att;
    const Screen::Update screen = driver_.screen.update(request.value("outputShown", u64{0}), driver_.position());
    output_ = screen.bytes;

    Json threads = Json::array();
    for (const Thread& thread : driver_.machine.threads()) {
      threads.push_back({{"tid", thread.tid}, {"name", printable(thread.name)}});
    }
    Json breakpoints = Json::array();
    for (const u64 address : driver_.breakpoints) breakpoints.push_back(hex(address));
    Json answer = status();
    answer.update({{"firstStep", driver_.history.first_step()},
                   {"lastStep", driver_.length()},
                   {"marks", timeline_marks(driver_)},
                   {"ending", describe_ending()},
                   {"output", {{"startsAfresh", screen.starts_afresh}, {"end", screen.end}}},
                   {"breakpoints", breakpoints},
                   {"events", events_panel(driver_, stands_still ? &calls_ : nullptr)},
                   {"threads", threads},
                   {"thread", threads.empty() ? Json() : view_thread()}});
    return answer;
  }

  Json view_thread() {
    names_.refresh();
    const Scene scene{driver_, names_, arguments_};
    // Until a byte is chosen, the memory view follows the program's accesses.
    const std::vector<MemoryAccess>& accesses = driver_.accesses();
    if (std::exchange(followed_step_, scene.step) != scene.step && !selection_) {
      if (!accesses.empty()) bring_into_view(accesses.back().address);
      if (!scene.machine.mapping_at(memory_start_ + memory_shown / 4)) bring_into_view(scene.registers.rsp);
    }
    Json selection;
    if (selection_) {
      selection = describe_selection(scene, selection_->start);
      selection.update(
          {{"address", hex(selection_->start)}, {"size", selection_->end - selection_->start}, {"writer", writer_}});
    }
    return {{"tid", scene.now.tid},
            {"disassembly", disassembly_panel(scene, code_focus_.value_or(scene.registers.rip), syntax_, code_window_)},
            {"source", source_panel(scene, code_focus_)},
            {"registers", registers_panel(scene)},
            {"stack", stack_panel(scene)},
            {"map", map_panel(scene)},
            {"memory", memory_panel(scene, {memory_start_, memory_start_ + memory_shown})},
            {"selection", selection}};
  }

  Driver driver_;
  Names names_{driver_.machine};
  trace::Arguments arguments_{driver_.machine, names_};
  CallLog calls_{driver_};
  std::optional<Crash> crash_;

  Syntax syntax_ = Syntax::att;
  std::optional<u64> code_focus_;
  AddressRange code_window_;
  u64 memory_start_ = 0;
  std::optional<u64> followed_step_;
  std::optional<AddressRange> selection_;
  Json writer_;
  std::string_view output_;
};

}  // namespace

class Session::Parts {
 public:
  Json handle(const Json& request, std::string_view data) {
    const std::string verb = request.at("verb");
    if (verb == "addFile") {
      using Kind = Sandbox::File::Kind;
      files_.push_back(
          {request.at("path"), std::string(data), request.value("isLink", false) ? Kind::link : Kind::program});
      const ElfListing elf = list_elf({reinterpret_cast<const u8*>(data.data()), data.size()});
      return {{"isProgram", elf.entry != 0}, {"interpreter", elf.interpreter}};
    }
    if (verb == "load") return load(request);
    if (!workbench) throw Error(Error::Kind::other, "no program is loaded");
    return workbench->handle(verb, request, data);
  }

  std::optional<Workbench> workbench;
  std::string answer;

 private:
  Json load(const Json& request) {
    Launch launch{.files = std::exchange(files_, {}),
                  .command = request.at("command"),
                  .rows = request.value("rows", std::uint16_t{24}),
                  .columns = request.value("columns", std::uint16_t{80})};
    if (request.contains("input")) launch.input = request.at("input").get<std::string>();
    return workbench.emplace(std::move(launch)).status();
  }

  std::vector<Sandbox::File> files_;
};

Session::Session() : parts_(std::make_unique<Parts>()) {}
Session::~Session() = default;

const std::string& Session::handle(std::string_view request, std::string_view data) {
  Json answer;
  try {
    answer = parts_->handle(Json::parse(request), data);
  } catch (const std::bad_alloc&) {
    answer = {{"error", "out of memory"}};
  } catch (const std::exception& error) {
    answer = {{"error", error.what()}};
  }
  return parts_->answer = answer.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string_view Session::output() const { return parts_->workbench ? parts_->workbench->output() : ""; }

}  // namespace rex64::playground
