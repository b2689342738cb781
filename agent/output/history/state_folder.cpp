#include "output/history/state_folder.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <limits>
#include <thread>

#include "base/failure.hpp"
#include "names/key_name.hpp"

namespace hotkeyd::history {
namespace {

constexpr const char* kDatabase = "/history.db";
constexpr int kMostDamagedFiles = 5;

// Only root can have changed it, and the service's system call filter forbids even asking.
uid_t file_user() {
  return geteuid() == 0 ? static_cast<uid_t>(setfsuid(static_cast<uid_t>(-1))) : geteuid();
}

struct flock lock_on(std::int64_t spell, short type) {
  return {.l_type = type, .l_whence = SEEK_SET, .l_start = spell, .l_len = 1};
}

}  // namespace

void act_as_owner(const std::string& directory) {
  struct stat folder{};
  if (geteuid() != 0 || stat(directory.c_str(), &folder) != 0 || folder.st_uid == 0) return;
  syscall(SYS_setgroups, 0, nullptr);  // the C library's would change every thread
  setfsgid(folder.st_gid);
  setfsuid(folder.st_uid);
}

StateFolder::StateFolder(const std::string& directory, Use use) : use_(use) {
  std::error_code error;
  if (use == Use::write) {
    std::filesystem::create_directories(std::filesystem::path(directory).parent_path(), error);
    if (mkdir(directory.c_str(), S_IRWXU) != 0 && errno != EEXIST) refuse(directory);
  }
  folder_ = Descriptor(open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!folder_.valid()) refuse(directory);
  // SQLite is told to refuse links, and would refuse those above the folder too.
  path_ = std::filesystem::canonical(directory);
  if (use == Use::write && file_user() == 0 && !is_ours())
    throw Failure(
        fmt::format("'{}' belongs to another user, who could not use root's files", escape(path_)),
        "start hotkeyd anew with CAP_SETUID and CAP_SETGID, or choose another --state-dir");
}

void StateFolder::refuse(const std::string& path) const {
  const int error = errno;
  const std::string reason = std::generic_category().message(error);
  if (use_ == Use::write)
    throw Failure(fmt::format("cannot write the history in '{}': {}", escape(path), reason),
                  "make room or allow writing there, or choose another --state-dir");
  if (error == ENOENT)
    throw Failure(fmt::format("there is no history yet at '{}'", escape(path)),
                  "run hotkeyd without --duration to record one, or give its --state-dir");
  throw Failure(
      fmt::format("cannot read the history in '{}': {}", escape(path), reason),
      error == EACCES ? "run this with sudo, or as the user who owns it" : "check --state-dir");
}

uid_t StateFolder::owner() const {
  struct stat folder{};
  if (fstat(folder_.get(), &folder) != 0) refuse(path_);
  return folder.st_uid;
}

bool StateFolder::is_ours() const { return owner() == file_user(); }

std::string StateFolder::database() const {
  std::string path = path_ + kDatabase;
  // Not by opening it: closing any descriptor of a file drops this process's SQLite locks on it.
  if (use_ == Use::write && mknod(path.c_str(), S_IFREG | S_IRUSR | S_IWUSR, 0) != 0 &&
      errno != EEXIST)
    refuse(path);
  for (const std::string& name : {path, path + "-journal"}) {
    struct stat file{};
    if (lstat(name.c_str(), &file) == 0 && !S_ISREG(file.st_mode))
      throw Failure(fmt::format("the history '{}' is not a plain file", escape(name)), "remove it");
  }
  struct stat file{};
  if (stat(path.c_str(), &file) != 0) refuse(path);
  return path;
}

void StateFolder::take_turn() const {
  constexpr int kTries = 100;
  for (int tried = 0; tried < kTries; ++tried) {
    if (flock(folder_.get(), LOCK_EX | LOCK_NB) == 0) return;
    if (errno != EWOULDBLOCK) refuse(path_);
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  throw Failure(fmt::format("another process holds the history in '{}' locked", escape(path_)),
                "resume or end any hotkeyd that is suspended");
}

std::string StateFolder::set_database_aside() const {
  const std::string path = path_ + kDatabase;
  for (int number = 1; number <= kMostDamagedFiles; ++number) {
    std::string aside = fmt::format("{}.damaged-{}", path, number);
    if (std::filesystem::exists(std::filesystem::symlink_status(aside))) continue;
    if (std::rename((path + "-journal").c_str(), (aside + "-journal").c_str()) != 0 &&
        errno != ENOENT)
      refuse(path);
    if (std::rename(path.c_str(), aside.c_str()) != 0) refuse(path);
    return aside;
  }
  throw Failure(fmt::format("the history '{}' is damaged yet again", escape(path)),
                "check the disk, and remove the damaged files beside it");
}

void StateFolder::mark(std::int64_t spell) const {
  struct flock lock = lock_on(spell, F_RDLCK);
  if (fcntl(folder_.get(), F_OFD_SETLK, &lock) != 0) refuse(path_);
}

void StateFolder::unmark(std::int64_t spell) const {
  struct flock lock = lock_on(spell, F_UNLCK);
  if (fcntl(folder_.get(), F_OFD_SETLK, &lock) != 0) refuse(path_);
}

bool StateFolder::is_marked(std::int64_t spell) const {
  struct flock lock = lock_on(spell, F_WRLCK);
  return fcntl(folder_.get(), F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

std::vector<std::pair<std::int64_t, std::int64_t>> StateFolder::marked_runs() const {
  constexpr auto kLast = std::numeric_limits<std::int64_t>::max() - 1;
  std::vector<std::pair<std::int64_t, std::int64_t>> runs;
  // The kernel names any one lock in a range, so both sides of it remain to be searched.
  for (decltype(runs) ranges{{0, kLast}}; !ranges.empty();) {
    const auto [first, last] = ranges.back();
    ranges.pop_back();
    struct flock lock = lock_on(first, F_WRLCK);
    lock.l_len = last - first + 1;
    if (fcntl(folder_.get(), F_OFD_GETLK, &lock) != 0 || lock.l_type == F_UNLCK) continue;
    const std::int64_t end = lock.l_len == 0 ? kLast : lock.l_start + (lock.l_len - 1);
    runs.emplace_back(lock.l_start, end);
    if (lock.l_start > first) ranges.emplace_back(first, lock.l_start - 1);
    if (end < last) ranges.emplace_back(end + 1, last);
  }
  return runs;
}

}  // namespace hotkeyd::history
