"""What a package promises, how two versions differ, and releases."""
