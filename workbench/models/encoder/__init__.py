"""The optional pretrained encoder. Only network, training and transformer import PyTorch."""
