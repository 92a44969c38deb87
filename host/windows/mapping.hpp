// Shared mappings that keep their address while the file grows and shrinks.
//
// A view on Windows ends where its file ends, and a file cannot be cut short under one. So a mapping owns a range of
// addresses, and puts a new view at the start of it whenever the old one no longer fits.
#pragma once

#include <set>

#include "host/file.hpp"
#include "host/windows/system.hpp"

namespace rex64::host {

class WindowsMapping;
using Mappings = std::set<WindowsMapping*>;  // Those of one file.

class WindowsMapping final : public Mapping {
 public:
  static Result<std::unique_ptr<Mapping>> make(HANDLE file, u64 offset, std::size_t size,
                                               std::shared_ptr<Mappings> siblings);
  WindowsMapping(Handle file, u64 offset, std::size_t size, std::shared_ptr<Mappings> siblings);
  WindowsMapping(const WindowsMapping&) = delete;
  WindowsMapping& operator=(const WindowsMapping&) = delete;
  ~WindowsMapping() override;

  u8* bytes() override;
  Result<> flush() override;
  Result<> make_writable(HANDLE file);

  static Result<> resize_file(HANDLE file, u64 size, const Mappings& mappings);

 private:
  std::size_t size_within_file() const;
  void vacate();
  Result<> occupy();

  Handle file_;
  u64 offset_;
  std::size_t size_;
  std::shared_ptr<Mappings> siblings_;
  bool is_writable_ = false;
  u8* start_ = nullptr;
  std::size_t view_size_ = 0;
  void* reservation_ = nullptr;  // What the view leaves of the range.
};

}  // namespace rex64::host
