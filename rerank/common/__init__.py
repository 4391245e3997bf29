"""The parts that all measures share: the interface, model files, tf-idf and caches."""
