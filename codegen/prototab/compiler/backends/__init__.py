"""Turns the planned model into text. Nothing here can fail on a checked project."""
