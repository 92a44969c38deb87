// The functions of the WebAssembly module, which page/engine.ts calls.
#include "session.hpp"

using rex64::playground::Session;

extern "C" {

Session* session_new() { return new Session; }

const char* session_handle(Session* session, const char* request, const char* data, std::size_t size) {
  return session->handle(request, {data, size}).c_str();
}

const char* session_output(const Session* session) { return session->output().data(); }
std::size_t session_output_size(const Session* session) { return session->output().size(); }
}
