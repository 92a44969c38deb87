// C streams on Windows.
#include "host/stream.hpp"

#include <fcntl.h>
#include <io.h>

#include "host/windows/text.hpp"

namespace rex64::host {

std::FILE* create_private_stream(const std::string& path) {
  if (path != "-") return _wfopen(widen(path).c_str(), L"wb");
  const int copy = _dup(_fileno(stdout));
  if (copy < 0 || _setmode(copy, _O_BINARY) < 0) return nullptr;
  return _fdopen(copy, "wb");
}

// A console understands colours once it is asked to.
bool shows_colours(std::FILE* stream) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the C library gives handles as numbers.
  const auto handle = reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(stream)));
  DWORD mode = 0;
  return GetConsoleMode(handle, &mode) && SetConsoleMode(handle, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

}  // namespace rex64::host
