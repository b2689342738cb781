#include "discovery/server_image.hpp"

#include <elf.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <map>
#include <tuple>

#include "discovery/landmarks.hpp"
#include "discovery/procfs.hpp"

namespace hotkeyd {
namespace {

// Before it is moved to where it is loaded.
struct Program {
  ServerImage server;
  std::uint64_t entry = 0;
};

Program read_program(const std::string& path) {
  const ElfFile file(path);
  Program program{.entry = file.entry()};
  hk_image& image = program.server.image;
  const std::vector<std::uint32_t> landmarks = find_landmarks(file);
  const auto global = file.exported("server");
  const bool shows_commands = std::ranges::any_of(landmarks, [](std::uint32_t entry) {
    return entry % (1 << HK_LANDMARK_BITS) == HK_IN_COMMAND;
  });
  const bool fits = landmarks.size() <= HK_MAX_LANDMARKS &&
                    file.code().bytes.size() < UINT32_MAX >> HK_LANDMARK_BITS;
  if (!global || !shows_commands || !fits) {
    program.server.obstacle = "its program does not export the symbols that Redis and Valkey do";
    return program;
  }
  image.server = {global->address, global->size};
  image.code = {file.code().address, file.code().bytes.size()};
  std::ranges::fill(image.landmarks, UINT32_MAX);
  std::ranges::copy(landmarks, image.landmarks);
  return program;
}

// A host's servers mostly run one program, and searching its code takes some milliseconds.
const Program& program_of(int pid) {
  constexpr std::size_t kMostRemembered = 16;
  static std::map<std::tuple<dev_t, ino_t, time_t>, Program> programs;
  const std::string path = procfs::path(pid, "exe");
  struct stat file{};
  stat(path.c_str(), &file);
  const std::tuple identity(file.st_dev, file.st_ino, file.st_mtime);
  if (const auto known = programs.find(identity); known != programs.end()) return known->second;
  if (programs.size() == kMostRemembered) programs.clear();
  return programs[identity] = read_program(path);
}

std::uint64_t loaded_entry(int pid) {
  std::ifstream vector(procfs::path(pid, "auxv"), std::ios::binary);
  for (Elf64_auxv_t item{}; vector.read(reinterpret_cast<char*>(&item), sizeof(item));)
    if (item.a_type == AT_ENTRY) return item.a_un.a_val;
  return 0;
}

}  // namespace

ServerImage read_server_image(int pid) {
  const Program& program = program_of(pid);
  ServerImage server = program.server;
  const std::uint64_t shift = loaded_entry(pid) - program.entry;
  server.image.server.begin += shift;
  server.image.code.begin += shift;
  find_tls_code(pid, server.image);
  return server;
}

bool find_tls_code(int pid, hk_image& image) {
  constexpr std::array<const char*, HK_TLS_LIBRARIES> kLibraries{"/libssl.so", "/libcrypto.so"};
  for (const procfs::Mapping& mapping : procfs::mappings(pid))
    for (std::size_t i = 0; i < kLibraries.size(); ++i)
      if (mapping.executable && mapping.file.find(kLibraries.at(i)) != std::string::npos)
        image.tls_code[i] = {mapping.begin, mapping.end - mapping.begin};
  return image.tls_code[0].size != 0;
}

}  // namespace hotkeyd
