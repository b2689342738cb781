#pragma once

// The page's files, each as one text that ends in a zero byte.
// NOLINTBEGIN(*-avoid-c-arrays): only the assembler knows their sizes
extern "C" {
extern const char hotkeyd_page_body[];
extern const char hotkeyd_page_style[];
extern const char hotkeyd_page_script[];
extern const char hotkeyd_page_chart_library[];
}
// NOLINTEND(*-avoid-c-arrays)
