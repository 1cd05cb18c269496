"""What message modules and gRPC modules import."""
