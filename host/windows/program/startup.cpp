// Makes the C library of a program of ours behave as on Linux, before main(): no newline is translated.
// program.manifest makes its arguments and file names UTF-8.
#include <fcntl.h>
#include <io.h>

#include <cstdio>
#include <cstdlib>
#include <initializer_list>

namespace {

[[gnu::constructor]] void use_binary_streams() {
  _fmode = _O_BINARY;
  for (FILE* const stream : {stdin, stdout, stderr}) {
    if (!_isatty(_fileno(stream))) _setmode(_fileno(stream), _O_BINARY);
  }
}

}  // namespace
