pkg_check_modules(LIBBPF REQUIRED libbpf>=1.0 libelf)

hotkeyd_stage(kernel hotkeyd_model)
target_link_libraries(hotkeyd_kernel PRIVATE hotkeyd_skeleton bpf)
