#pragma once

#include <gtest/gtest.h>

#include <fstream>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "detect/status.hpp"
#include "model/snapshot.hpp"

namespace hotkeyd::fixtures {

inline constexpr WallTime kNoon{std::chrono::seconds(1'772'366'400)};  // 2026-03-01T12:00:00Z
inline constexpr std::string_view kToken = "f3a9c1d27be84f60a5d19c3e7b2a8f41";

// A read-only key over a window of ten seconds.
inline KeyView key_at(std::string_view name, double qps) {
  return {{.seconds = 10, .count = qps * 10, .qps = qps, .qps_at_least = qps, .reads = qps * 10},
          make_key_name(name)};
}

inline Spell spell_of(const KeyView& key, State state = State::hot) {
  return {.name = key.name,
          .state = state,
          .reasons = {Reason::rate},
          .all_reasons = {Reason::rate},
          .score = key.qps / 2000,
          .onset = kNoon - std::chrono::milliseconds(7750),
          .rates = {key.qps},
          .peaks = {key.qps},
          .traffic = key,
          .keys = {key.name},
          .key_count = 1,
          .was_finding = true};
}

inline KeyView with_spell(KeyView key, const Spell& spell) {
  key.state = spell.state;
  key.spell = std::make_shared<const Spell>(spell);
  return key;
}

inline KeyView key_at(std::string_view name, double qps, State state) {
  const KeyView key = key_at(name, qps);
  return with_spell(key, spell_of(key, state));
}

// Gives it the status and the warnings that follow from its figures.
inline Snapshot judged(Snapshot snapshot) {
  for (ServerView& server : snapshot.servers) {
    server.coverage_warnings.clear();
    Health(false).judge(server);
  }
  return snapshot;
}

// The hot keys are its findings.
inline Snapshot snapshot_of(std::vector<KeyView> keys) {
  ServerView server{{.server = "6379", .pid = 1234}};
  server.seconds = 10;
  server.commands = 120'000;
  server.coverage.parsed_bytes = 3'600'000;
  server.keys = std::move(keys);
  for (const KeyView& key : server.keys)
    if (key.state == State::hot) server.findings.push_back(key.spell);
  server.spells = server.findings;
  return judged({.taken = kNoon, .duration_seconds = 10, .hook = "socket", .servers = {server}});
}

inline Snapshot idle_snapshot() {
  return judged({.taken = kNoon, .hook = "socket", .servers = {{{.server = "6379", .pid = 1234}}}});
}

// A hot key and a family, a key that is busy, one quiet and one that has cooled, with every field
// in use.
inline Snapshot incident() {
  KeyView hot = key_at("product:12345", 6000);
  hot.share = 0.5;
  hot.reads = hot.lookups = 58'500;
  hot.writes = 1500.4;
  hot.misses = 14'625;
  hot.errors = 120;
  hot.redirects = 60;
  hot.bytes_in = 1'700'000;
  hot.bytes_out = 42'000'000;
  hot.largest_reply = 2048;
  hot.reply_seconds = 0.00025;
  hot.slot = 375;
  hot.commands = {{"get", 58'500}, {"set", 1500}};
  hot.clients = {{"10.0.0.7", 54'000}, {"10.0.0.8", 6000}};
  hot.client_names = {{"checkout", 54'000}};
  hot.databases = {{"0", 30'000}};
  Spell spell = spell_of(hot);
  spell.reasons = spell.all_reasons = {Reason::rate, Reason::misses};
  spell.rates = {7700, 5'600'000};
  spell.peaks = {8200, 5'900'000};
  spell.advice =
      "A quarter of its reads find nothing, and the database behind takes them; cache the absence "
      "for a few seconds.";

  KeyView busy = key_at("config:flags", 150);
  busy.share = 0.0125;
  KeyView quiet = key_at("user:7", 30);
  quiet.share = 0.0025;
  Spell cooled = spell_of(key_at("flash:sale", 9000), State::cooled);
  cooled.onset = kNoon - std::chrono::seconds(43);
  cooled.end = kNoon - std::chrono::seconds(40);
  cooled.rates[kBytes] = cooled.peaks[kBytes] = 630'000;

  Spell family = spell_of(key_at("user:*", 5250));
  family.kind = Kind::family;
  family.keys = {make_key_name("user:1"), make_key_name("user:2")};
  family.key_count = 8;

  Snapshot snapshot = snapshot_of({with_spell(hot, spell), busy, quiet});
  snapshot.failing = {{"feed", true}, {"history", false}};
  ServerView& server = snapshot.servers[0];
  server.program = "redis-server";
  server.bytes_in = 3'600'000;
  server.bytes_out = 48'000'000;
  server.cpu_share = 0.25;
  server.coverage.sample_ratio = 0.125;
  server.patterns = {{"user:*", 52'500, 0.4375, true}};
  server.slots = {{375, 60'000, 0.5, true}, {9, 300, 0.0025, false}};
  server.command_mix = {{"get", 118'500}, {"set", 1500}};
  server.clients = {{"10.0.0.7", 90'000}, {"10.0.0.8", 29'900}, {"unix", 100}};
  server.findings.push_back(std::make_shared<const Spell>(family));
  server.spells = server.findings;
  server.spells.push_back(std::make_shared<const Spell>(cooled));
  server.totals = {{{"get", 900'000.2}, {"set", 12'000}}, {1, 27e6, 3, 40, 5, 600}, 3e8, 2};
  return snapshot;
}

// Each is a key of its own, and none may break or take over an output.
inline std::vector<std::string> hostile_names() {
  return {"",
          "\xfe",
          "\xff",
          "\\xff",
          "a\"b",
          "a\nb",
          "\x1b[2J",
          "\xc2\x9b[2J",
          std::string("a\0b", 3),
          "x\"} 1\nredis_hotkey_hot{key=\"y",
          "{}%s%n\\",
          "a" + std::string(254, '.') + "\xe5\x95\x86\xe5\x93\x81",
          std::string(300, '.') + "1",
          std::string(300, '.') + "2"};
}

inline KeyView hot_key_from(const std::string& name, const std::string& client_name) {
  KeyView key = key_at(name, 2000);
  key.client_names = {{client_name, key.count}};
  return with_spell(key, spell_of(key));
}

// The hostile names as hot keys, and as their client names and patterns.
inline Snapshot hostile_snapshot() {
  std::vector<KeyView> keys;
  for (const std::string& name : hostile_names()) keys.push_back(hot_key_from(name, name));
  Snapshot snapshot = snapshot_of(keys);
  for (const std::string& name : hostile_names())
    snapshot.servers[0].patterns.push_back({name, 20'000, 0.05, true});
  return snapshot;
}

// A hot key and a client name that both hold kToken.
inline Snapshot secret_snapshot() {
  return snapshot_of(
      {hot_key_from("session:" + std::string(kToken), "worker:" + std::string(kToken))});
}

inline std::string golden_path(const std::string& name) { return GOLDEN_FOLDER "/" + name; }

inline std::string golden(const std::string& name) {
  std::ostringstream text;
  text << std::ifstream(golden_path(name)).rdbuf();
  return text.str();
}

// With UPDATE_GOLDEN set, a mismatch also rewrites the file, for review with git diff.
inline void expect_golden(const std::string& actual, const std::string& name) {
  EXPECT_EQ(actual, golden(name));
  if (std::getenv("UPDATE_GOLDEN") != nullptr) std::ofstream(golden_path(name)) << actual;
}

inline std::vector<std::string> lines_with(const std::string& text, std::string_view needle) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) {
    if (line.find(needle) != std::string::npos) lines.push_back(line);
  }
  return lines;
}

}  // namespace hotkeyd::fixtures
