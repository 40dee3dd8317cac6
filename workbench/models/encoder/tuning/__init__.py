"""Tuning the encoder itself. All but `examples` and `tuned` import PyTorch."""
