"""Learns from labelled documents: their features, and the ridge regression fitted to them."""
