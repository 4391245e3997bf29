"""`--where`: a filter language that means the same on every backend."""
