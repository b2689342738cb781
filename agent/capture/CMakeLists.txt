pkg_check_modules(LIBBPF REQUIRED libbpf>=1.0 libelf)

hotkeyd_stage(capture hotkeyd_model absl::flat_hash_map absl::flat_hash_set)
target_link_libraries(hotkeyd_capture PRIVATE hotkeyd_skeleton bpf)
