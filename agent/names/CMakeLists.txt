find_library(XXHASH_ARCHIVE libxxhash.a REQUIRED)
find_library(UTF8PROC_ARCHIVE libutf8proc.a REQUIRED)

hotkeyd_stage(names fmt::fmt)
target_link_libraries(hotkeyd_names PRIVATE ${XXHASH_ARCHIVE} ${UTF8PROC_ARCHIVE})
