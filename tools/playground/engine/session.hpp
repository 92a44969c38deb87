// Answers the page's requests, which page/protocol.ts describes.
#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace rex64::playground {

class Session {
 public:
  Session();
  ~Session();

  // Both are JSON. `data` is the contents of a file, or keys. A request that fails is answered {"error": ...}.
  const std::string& handle(std::string_view request, std::string_view data = {});
  // The terminal's bytes that go with the latest answer.
  std::string_view output() const;

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace rex64::playground
