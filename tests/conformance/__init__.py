"""Tests against other packages, in environments of their own, and on outside files."""
