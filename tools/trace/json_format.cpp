// JSON Lines: one object for each instruction or event. docs/tracing.md lists their fields.
#include <nlohmann/json.hpp>

#include "format.hpp"

namespace rex64::trace {
namespace {

using Json = nlohmann::ordered_json;

void add(Json& object, const Fields& fields) {
  for (const Field& field : fields) {
    Json& place = object[std::string(field.key)];
    std::visit(
        [&place]<class T>(const T& value) {
          if constexpr (std::is_same_v<T, std::vector<Fields>>) {
            place = Json::array();
            for (const Fields& row : value) add(place.emplace_back(Json::object()), row);
          } else {
            place = value;
          }
        },
        field.value);
  }
}

Json start(std::string_view type, const Moment& at) {
  return {{"type", type}, {"step", at.step}, {"pid", at.pid}, {"tid", at.tid}};
}

void add_changes(Json& object, const Step& step) {
  Json& registers = object["registers"] = Json::object();
  for (std::size_t i = 0; i < gpr_names.size(); ++i) {
    if (step.after.gpr[i] != step.before.gpr[i]) registers[std::string(gpr_names[i])] = hex(step.after.gpr[i]);
  }
  for (const RegisterChange& change : step.other_changes) registers[std::string(change.name)] = hex(change.value);
  Json& flags = object["flags"] = Json::object();
  for (std::size_t bit = 0; bit < std::size(flag_names); ++bit) {
    if (flipped_flags(step) >> bit & 1) flags[std::string(flag_names[bit])] = (step.after.rflags >> bit & 1) != 0;
  }
}

class JsonFormat final : public Format {
 public:
  JsonFormat(Output& output, Syntax syntax) : output_(output), syntax_(syntax) {}

  void write(const Step& step, Names& names, std::string_view fault) override {
    Json object = start("instruction", step.at);
    add(object, places_.find(step, names.version(), [&] { return describe(step, names); }));
    add_changes(object, step);
    Json& memory = object["memory"] = Json::array();
    for (const MemoryAccess& access : step.accesses) {
      memory.push_back({{"access", access.is_write ? "write" : "read"},
                        {"address", hex(access.address)},
                        {"size", access.size},
                        {"name", names.of_data(access.address, step.before.gpr[gpr::rsp]).name},
                        {"value", hex(value_of(access))}});
    }
    if (!fault.empty()) object["fault"] = fault;
    if (!step.is_complete) object["unfinished"] = true;
    put(object);
  }

  void write(const Event& event, std::size_t depth) override {
    Json object = start(event.type, event.at);
    if (event.role != Event::Role::plain) object["depth"] = depth;
    add(object, event.fields);
    put(object);
  }

 private:
  Fields describe(const Step& step, Names& names) const {
    const auto instruction = disassemble(step.bytes, step.at.address, syntax_, names.for_operands());
    std::string bytes;
    for (const u8 byte : step.bytes) bytes += hex(0x100 + byte).substr(3);
    Fields fields{{"address", hex(step.at.address)},
                  {"location", names.of_code(step.at.address)},
                  {"bytes", bytes},
                  {"text", instruction ? instruction->text : ""}};
    if (const auto line = names.line_at(step.at.address)) {
      fields.insert(fields.end(), {{"file", line->path}, {"line", i64{line->number}}});
    }
    return fields;
  }

  void put(const Json& object) { output_.write(object.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n'); }

  Output& output_;
  Syntax syntax_;
  InstructionCache<Fields> places_;
};

}  // namespace

std::string to_json(const Fields& fields) {
  Json object = Json::object();
  add(object, fields);
  return object.dump(2, ' ', false, Json::error_handler_t::replace);
}

std::unique_ptr<Format> make_json_format(Output& output, const Settings& settings) {
  return std::make_unique<JsonFormat>(output, settings.syntax);
}

}  // namespace rex64::trace
