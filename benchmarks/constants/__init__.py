"""The experiment behind the constants of the candidate stage, on development data."""
