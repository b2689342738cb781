hotkeyd_stage(report hotkeyd_model nlohmann_json::nlohmann_json absl::strings)
