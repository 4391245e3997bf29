"""Labels, ratings, and what is learned from them."""
