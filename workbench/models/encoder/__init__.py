"""The optional pretrained encoder. Only `transformer` imports PyTorch."""
