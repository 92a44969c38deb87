// No shell is involved, so no word can run anything on the host.
#include "command.hpp"

#include <utility>

#include "packets.hpp"

namespace rex64::debug {
namespace {

using Opening = Control::Opening;

std::optional<int> take_digit(std::string_view& text) {
  if (text.empty() || text[0] < '0' || text[0] > '9') return std::nullopt;
  return std::exchange(text, text.substr(1))[0] - '0';
}

void refuse_substitution(const std::string& word) {
  if (word != "|" && !word.starts_with("$(") && !word.starts_with('`') && !word.starts_with("<(")) return;
  throw Error(Error::Kind::other,
              "`run` has no shell to work out " + word + "; write the input to a file, and use `run < FILE`");
}

}  // namespace

void set_arguments(Command& command, const std::vector<std::string>& words) {
  for (const std::string& word : words) refuse_substitution(word);
  command.words.resize(1);
  command.redirections.clear();
  for (auto word = words.begin(); word != words.end(); ++word) {
    std::string_view text = *word;
    const std::optional<int> number = take_digit(text);
    Fields fields(text);
    const bool takes_errors_too = !number && fields.skip("&");
    const bool is_input = !takes_errors_too && fields.skip("<");
    if (!is_input && !fields.skip(">")) {
      command.words.push_back(*word);
      continue;
    }
    Redirection redirection{number.value_or(is_input ? 0 : 1), is_input ? Opening::read : Opening::write, {}};
    if (!is_input && fields.skip(">")) redirection.opening = Opening::append;
    const bool is_copy = fields.skip("&");
    std::string_view target = fields.is_done() && word + 1 != words.end() ? *++word : fields.rest();
    const std::optional<int> original = is_copy ? take_digit(target) : std::nullopt;
    if (is_copy ? !original || !target.empty() : target.empty())
      throw Error(Error::Kind::other, "a redirection needs a file, or & and a digit: " + *word);
    redirection.path = target;
    redirection.original = original.value_or(0);
    command.redirections.push_back(redirection);
    if (takes_errors_too) command.redirections.push_back({2, Opening::write, {}, 1});
  }
}

Machine load(const Options& options, const Command& command) {
  Machine machine(options);
  machine.load(command.words, command.environment);
  for (const Redirection& redirection : command.redirections) {
    if (redirection.path.empty()) {
      machine.control().duplicate(redirection.descriptor, redirection.original);
    } else {
      machine.control().redirect(redirection.descriptor, redirection.path, redirection.opening);
    }
  }
  return machine;
}

}  // namespace rex64::debug
