"""Makes a project's contract, and stores it: in the generated package, and for each release."""
