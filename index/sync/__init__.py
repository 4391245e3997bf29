"""From files to stored documents: reading them, and working out what has changed."""
