hotkeyd_stage(window hotkeyd_model absl::flat_hash_map absl::flat_hash_set absl::inlined_vector)
