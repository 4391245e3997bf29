"""Concept systems, which find the concepts in a text and measure how related two are."""
