"""The bundled tools. These tests need only pytest, Hypothesis and the generated package."""
