hotkeyd_stage(model fmt::fmt)
