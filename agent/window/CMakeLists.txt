hotkeyd_stage(window hotkeyd_model absl::flat_hash_map absl::hash absl::inlined_vector)
