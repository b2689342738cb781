#pragma once

#include <stdexcept>
#include <string>

namespace hotkeyd {

// Ends the run with status 1. Printed once, by main, as one line.
class Failure : public std::runtime_error {
 public:
  Failure(const std::string& cause, const std::string& remedy)
      : std::runtime_error(cause + "; " + remedy) {}
};

// Ends the run with status 2: the command line or the configuration file is wrong.
class UsageError : public Failure {
 public:
  using Failure::Failure;
};

}  // namespace hotkeyd
