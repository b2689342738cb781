#include "output/page/embedded.hpp"

// The assembler reads the files, so that changing one rebuilds this small unit alone.
asm(R"(
  .macro embed name, files:vararg
    .globl \name
    .hidden \name
    \name:
    .irp file, \files
      .incbin "\file"
    .endr
    .byte 0
  .endm
  .pushsection .rodata
  embed hotkeyd_page_body, )" PAGE_BODY R"(
  embed hotkeyd_page_style, )" PAGE_STYLE R"(
  embed hotkeyd_page_script, )" PAGE_SCRIPTS R"(
  embed hotkeyd_page_chart_library, )" PAGE_CHART_LIBRARY R"(
  .popsection
)");
