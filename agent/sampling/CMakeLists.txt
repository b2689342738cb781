hotkeyd_stage(sampling hotkeyd_model)
