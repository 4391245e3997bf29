"""Jobs built on searches: classification, clustering, duplicates and training."""
