"""Groups a collection into clusters, names them, and lays them out on a map."""
