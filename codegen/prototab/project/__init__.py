"""A project's settings, `init`, and the files of its package."""
