#include "base/elf_file.hpp"

#include <fcntl.h>
#include <gelf.h>

namespace hotkeyd {

ElfFile::ElfFile(const std::string& path)
    : file_(open(path.c_str(), O_RDONLY | O_CLOEXEC)), elf_(nullptr, elf_end) {
  elf_version(EV_CURRENT);
  elf_.reset(elf_begin(file_.get(), ELF_C_READ, nullptr));
  Elf* elf = elf_.get();
  GElf_Ehdr header{};
  if (!elf || !gelf_getehdr(elf, &header)) return;
  entry_ = header.e_entry;

  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section));) {
    GElf_Shdr table{};
    if (!gelf_getshdr(section, &table)) continue;
    if (entry_ - table.sh_addr < table.sh_size && (table.sh_flags & SHF_EXECINSTR) != 0) {
      if (const Elf_Data* data = elf_getdata(section, nullptr); data && data->d_buf)
        code_ = {table.sh_addr, {static_cast<const std::uint8_t*>(data->d_buf), data->d_size}};
    }
    if (table.sh_type != SHT_DYNSYM) continue;
    GElf_Sym symbol{};
    for (int index = 0; gelf_getsym(elf_getdata(section, nullptr), index, &symbol); ++index) {
      const char* name = elf_strptr(elf, table.sh_link, symbol.st_name);
      GElf_Shdr home{};
      if (name && symbol.st_shndx != SHN_UNDEF &&
          gelf_getshdr(elf_getscn(elf, symbol.st_shndx), &home))
        symbols_[name] = {symbol.st_value, symbol.st_size,
                          symbol.st_value - home.sh_addr + home.sh_offset};
    }
  }
}

std::optional<ElfFile::Symbol> ElfFile::exported(std::string_view name) const {
  const auto found = symbols_.find(name);
  return found == symbols_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace hotkeyd
