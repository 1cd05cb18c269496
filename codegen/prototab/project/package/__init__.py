"""The files around the message modules: tools, support code and the distribution."""
