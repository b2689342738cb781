#pragma once

#include <gtest/gtest.h>

#include <fstream>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "model/snapshot.hpp"

namespace hotkeyd::fixtures {

inline constexpr WallTime kNoon{std::chrono::seconds(1'772'366'400)};  // 2026-03-01T12:00:00Z
inline constexpr std::string_view kToken = "f3a9c1d27be84f60a5d19c3e7b2a8f41";

// A read-only key over a window of ten seconds.
inline KeyView key_at(std::string_view name, double qps, Heat heat = Heat::normal) {
  KeyView key{.name = make_key_name(name), .count = qps * 10, .qps = qps, .qps_at_least = qps};
  key.reads = key.count;
  key.verdict = {.heat = heat,
                 .reasons = {Reason::rate},
                 .score = qps / 2000,
                 .onset = kNoon - std::chrono::milliseconds(7750),
                 .qps = qps,
                 .peak_qps = qps};
  return key;
}

inline Snapshot snapshot_of(std::vector<KeyView> keys) {
  ServerView server{.server = "6379", .pid = 1234, .seconds = 10, .commands = 120'000};
  server.coverage.parsed_bytes = 3'600'000;
  server.keys = std::move(keys);
  return {.taken = kNoon, .duration_seconds = 10, .hook = "socket", .servers = {server}};
}

inline Snapshot idle_snapshot() {
  return {.taken = kNoon, .hook = "socket", .servers = {{.server = "6379", .pid = 1234}}};
}

// One hot key, one busy, one quiet and one that has cooled, with every field in use.
inline Snapshot incident() {
  KeyView hot = key_at("product:12345", 6000, Heat::hot);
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
  hot.verdict.reasons = {Reason::rate, Reason::misses};
  hot.verdict.qps = 7700;
  hot.verdict.bytes_per_second = 5'600'000;
  hot.verdict.peak_qps = 8200;
  hot.verdict.peak_bytes_per_second = 5'900'000;
  hot.advice =
      "A quarter of its reads find nothing, and the database behind takes them; cache the absence "
      "for a few seconds.";
  KeyView busy = key_at("config:flags", 150);
  busy.share = 0.0125;
  KeyView quiet = key_at("user:7", 30);
  quiet.share = 0.0025;
  KeyView cooled = key_at("flash:sale", 9000, Heat::hot);
  cooled.share = 0.6;
  cooled.verdict.onset = kNoon - std::chrono::seconds(43);
  cooled.verdict.bytes_per_second = cooled.verdict.peak_bytes_per_second = 630'000;

  Snapshot snapshot = snapshot_of({hot, busy, quiet});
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
  server.spells = {{hot, std::nullopt}, {cooled, kNoon - std::chrono::seconds(40)}};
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

// The hostile names as hot keys, and as their client names and patterns.
inline Snapshot hostile_snapshot() {
  Snapshot snapshot = snapshot_of({});
  ServerView& server = snapshot.servers[0];
  for (const std::string& name : hostile_names()) {
    KeyView key = key_at(name, 2000, Heat::hot);
    key.client_names = {{name, key.count}};
    server.keys.push_back(key);
    server.spells.push_back({key, std::nullopt});
    server.patterns.push_back({name, 20'000, 0.05, true});
  }
  return snapshot;
}

// A hot key and a client name that both hold kToken.
inline Snapshot secret_snapshot() {
  KeyView key = key_at("session:" + std::string(kToken), 2000, Heat::hot);
  key.client_names = {{"worker:" + std::string(kToken), key.count}};
  Snapshot snapshot = snapshot_of({key});
  snapshot.servers[0].spells = {{key, std::nullopt}};
  return snapshot;
}

inline std::string golden_path(const std::string& name) {
  const std::string here = __FILE__;
  return here.substr(0, here.rfind('/')) + "/golden/" + name;
}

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
