"""Prints descriptors as `.proto` files that compile back to them."""
