"""The default measure: its evidence, weights and adaptation."""
