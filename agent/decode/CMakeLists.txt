hotkeyd_stage(decode hotkeyd_model absl::flat_hash_map absl::flat_hash_set)
