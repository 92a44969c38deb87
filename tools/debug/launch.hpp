// Finds the user's debugger, and makes the command line that connects it to us.
#pragma once

#include "debug.hpp"

namespace rex64::debug {

// A new temporary folder that only this user can enter. It goes with this object.
class PrivateFolder {
 public:
  PrivateFolder();
  PrivateFolder(const PrivateFolder&) = delete;
  PrivateFolder& operator=(const PrivateFolder&) = delete;
  ~PrivateFolder();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

// Paths are the host's.
struct Launch {
  Settings settings;  // With the debugger named.
  std::string program{};
  std::vector<std::string> arguments{};
  std::vector<std::string> library_roots{};  // In the order in which the guest tries them.
  bool are_libraries_plain = false;          // The host finds the same files there as the guest does, links and all.
  std::string folder{};
  std::optional<std::uint16_t> port{};  // Where the socket cannot be in `folder`.

  bool is_lldb() const;
  std::string socket_path() const { return folder + "/socket"; }
  // LLDB hangs up when its process ends. A port would be open to other users meanwhile.
  bool connects_again() const { return is_lldb() && !port; }
};

// Throws Error, saying what to install, if there is no debugger for x86-64 Linux.
Launch plan_launch(const Options& options, const std::vector<std::string>& command, const Settings& settings);
// Writes the scripts that the debugger needs into the folder, and returns its command line.
std::vector<std::string> prepare_debugger(const Launch& launch);

}  // namespace rex64::debug
