"""The sides of a diff: projects, packages, releases and git revisions, each read as a contract."""
