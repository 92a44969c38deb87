// Between the guest's UTF-8 and Windows's UTF-16.
#pragma once

#include <string>
#include <string_view>

#include "host/windows/system.hpp"

namespace rex64::host {

// What is not well formed becomes U+FFFD.
std::wstring widen(std::string_view text);
std::string narrow(std::wstring_view text);

// Whether they differ at most in case.
bool are_alike(std::wstring_view a, std::wstring_view b);

// How many bytes at the end of the text are a character that has yet to be completed.
std::size_t unfinished_tail(std::string_view text);

// A name in a directory, without loss. Bytes that Windows forbids in names, such as ':' and '\', and bytes that are not
// UTF-8 are stored as U+F000 plus the byte, as Cygwin and WSL store them.
std::wstring name_to_host(std::string_view name);
std::string name_to_guest(std::wstring_view name);

// For the calls that fill a buffer, or else say how large it must be.
Result<std::wstring> fetch_text(auto fill) {
  std::wstring text(MAX_PATH, L'\0');
  while (true) {
    const DWORD size = fill(text.data(), DWORD(text.size()));
    if (size == 0) return last_error();
    const bool fits = size < text.size();
    text.resize(fits ? size : size + 1);
    if (fits) return text;
  }
}

}  // namespace rex64::host
