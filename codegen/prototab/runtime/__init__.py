"""What a converter imports. It runs on Python 3.10, and imports no other room."""
