"""What several kernels need. An edit here stales the receipts of all that list it."""
