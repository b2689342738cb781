#include "output/page/page.hpp"

#include <fmt/format.h>

#include <random>
#include <vector>

#include "output/page/embedded.hpp"
#include "output/report/json_report.hpp"

namespace hotkeyd {
namespace {

// The policy is in the document, not in a header, so that it holds for a saved page too.
constexpr const char* kDocument = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; connect-src '{connect}';
 script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; img-src data:; base-uri 'none';
 form-action 'none'; require-trusted-types-for 'script'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>hotkeyd</title>
<style nonce="{nonce}">{style}</style>
</head>
<body>
{body}
<script type="application/json" id="saved">{saved}</script>
<script nonce="{nonce}">{library}</script>
<script nonce="{nonce}">"use strict";
{script}</script>
</body>
</html>
)";

std::string new_nonce() {
  std::random_device source;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", source(), source(), source(), source());
}

// Without a '<', no name can end the element or open a comment in it.
std::string safe_in_script(std::string_view json) {
  std::string safe;
  for (const char byte : json) {
    if (byte == '<') {
      safe += "\\u003c";
    } else {
      safe += byte;
    }
  }
  return safe;
}

std::string document(std::string_view saved_json, std::string_view may_connect_to) {
  return fmt::format(kDocument, fmt::arg("connect", may_connect_to), fmt::arg("nonce", new_nonce()),
                     fmt::arg("style", &hotkeyd_page_style[0]),
                     fmt::arg("body", &hotkeyd_page_body[0]),
                     fmt::arg("saved", safe_in_script(saved_json)),
                     fmt::arg("library", &hotkeyd_page_chart_library[0]),
                     fmt::arg("script", &hotkeyd_page_script[0]));
}

}  // namespace

std::string live_page() { return document("null", "self"); }

std::string saved_page(const Snapshot& snapshot, Naming naming) {
  std::vector<std::string> views;
  views.reserve(snapshot.servers.size());
  for (const ServerView& server : snapshot.servers) {
    views.push_back(json_server_view(snapshot, server, naming));
  }
  return document(fmt::format(R"({{"overview":{},"views":[{}]}})", json_overview(snapshot, naming),
                              fmt::join(views, ",")),
                  "none");
}

}  // namespace hotkeyd
