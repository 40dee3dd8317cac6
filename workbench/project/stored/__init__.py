"""What a project keeps beside its corpus."""
