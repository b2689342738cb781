hotkeyd_stage(discovery hotkeyd_model absl::strings)
