// The options of rex64 debug.
#pragma once

#include <CLI/App.hpp>

#include "debug.hpp"
#include "option_kinds.hpp"

namespace rex64::cli {

inline constexpr const char* debug_footer = R"(Examples:
  rex64 debug ./bomb                       Start GDB, or else LLDB, at the entry
  rex64 debug -e 'break main' -e continue ./bomb answers.txt
  rex64 debug --port 1234 ./bomb           Wait for an editor to connect

Every run is recorded, so reverse-step and reverse-continue work at once.
In the debugger, `monitor help` lists the commands that rex64 adds.)";

inline void add_debug_options(CLI::App& app, debug::Settings& settings) {
  app.option_defaults()->group("The debugger");
  CLI::Option* const own[] = {
      app.add_option("--debugger", settings.debugger, "The GDB or LLDB to start")->type_name("NAME"),
      add_list(app, "-e,--execute", settings.commands, "Have it run COMMAND once it is connected")
          ->type_name("COMMAND"),
      app.add_flag("--batch", settings.is_batch, "Have it quit after those commands"),
      add_list(app, "--debugger-option", settings.debugger_options,
               "Add to its command line, as in\n--debugger-option=-tui")
          ->type_name("WORD")};
  CLI::Option* const port = app.add_option_function<std::uint16_t>(
                                   "--port", [&settings](std::uint16_t value) { settings.port = value; },
                                   "Start none, and serve one on 127.0.0.1:N;\n0 is any free port")
                                ->type_name("N")
                                ->check(CLI::Range(0, 65535).description(""));
  for (CLI::Option* const option : own) port->excludes(option);
  app.option_defaults()->group("Options");
}

}  // namespace rex64::cli
