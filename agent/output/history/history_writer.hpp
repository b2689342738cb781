#pragma once

#include <optional>

#include "model/settings.hpp"
#include "output/history/database.hpp"
#include "output/history/spell_ledger.hpp"
#include "output/history/state_folder.hpp"

namespace hotkeyd::history {

// Opens the file anew for each write, so that it follows whatever another agent or the operator
// did to it in between.
class HistoryWriter {
 public:
  explicit HistoryWriter(HistorySettings settings) : settings_(std::move(settings)) {}

  // Writes all that changed and keeps to the bounds, or throws Failure and changes nothing.
  void write(SpellLedger& ledger);

 private:
  void write_to(const StateFolder& folder, SpellLedger& ledger);
  void forget_oldest(const Database& database, bool as_guest) const;

  HistorySettings settings_;
  bool verified_ = false;
  std::optional<StateFolder> marks_;
};

}  // namespace hotkeyd::history
