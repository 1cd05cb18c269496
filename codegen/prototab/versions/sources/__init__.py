"""Reads a project, a package, a release or a git revision as a contract."""
