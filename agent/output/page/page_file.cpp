#include "output/page/page_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstring>

#include "base/failure.hpp"
#include "output/page/page.hpp"

namespace hotkeyd {

// Root often writes into another user's folder, so a link there is not followed, and a pipe not
// waited for.
PageFile::PageFile(std::string path)
    : path_(std::move(path)),
      file_(open(path_.c_str(), O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0644)) {
  struct stat status{};
  if (!file_.valid() || fstat(file_.get(), &status) != 0) {
    fail(errno == ELOOP ? "it is a symbolic link" : std::strerror(errno));
  }
  if (!S_ISREG(status.st_mode)) fail("it is not a regular file");
}

void PageFile::write(const Snapshot& snapshot, Naming naming) const {
  const std::string page = saved_page(snapshot, naming);
  if (ftruncate(file_.get(), 0) != 0 || !write_all(file_.get(), page)) fail(std::strerror(errno));
}

void PageFile::fail(const std::string& cause) const {
  throw Failure("cannot write the page to " + escape(path_) + ": " + cause,
                "give --html a file in a folder that exists, is writable and has room");
}

}  // namespace hotkeyd
