find_package(Threads REQUIRED)

hotkeyd_stage(live hotkeyd_output)
target_link_libraries(hotkeyd_live PRIVATE ncursesw Threads::Threads)
target_compile_definitions(hotkeyd_live PRIVATE NCURSES_WIDECHAR=1 NCURSES_NOMACROS)
