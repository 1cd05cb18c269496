"""Versions of a project and of other packages: finding them, recovering them, and releasing."""
