"""Arrays, files, processes, progress and errors: nothing here knows about search."""
