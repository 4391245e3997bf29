"""Records labels and ratings, and learns from them."""
