"""What runs in the encoder's own process. Nothing else imports PyTorch."""
