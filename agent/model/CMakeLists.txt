hotkeyd_stage(model hotkeyd_base hotkeyd_names absl::inlined_vector)
