"""The experiment behind each tuned constant, on development data."""
