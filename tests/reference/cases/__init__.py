"""Requests, drawn at random, with what the oracle says of each. One module writes one file."""
