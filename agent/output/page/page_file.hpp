#pragma once

#include <string>

#include "base/descriptor.hpp"
#include "model/snapshot.hpp"

namespace hotkeyd {

// Where --html goes. It is opened at the start, so that a bad path costs no run, and so that it
// stays writable once the privileges are gone. What the file held stays until write().
class PageFile {
 public:
  explicit PageFile(std::string path);  // throws Failure

  void write(const Snapshot& snapshot, Naming naming) const;  // throws Failure

 private:
  [[noreturn]] void fail(const std::string& cause) const;

  std::string path_;
  Descriptor file_;
};

}  // namespace hotkeyd
