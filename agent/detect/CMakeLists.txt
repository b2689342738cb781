hotkeyd_stage(detect hotkeyd_model absl::flat_hash_map absl::node_hash_map absl::inlined_vector absl::strings)
