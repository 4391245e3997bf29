"""What every measure shares: the interface, model files, tf-idf and caches."""
