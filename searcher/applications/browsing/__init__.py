"""What the web page shows: hits with excerpts, two texts side by side, and a map."""
