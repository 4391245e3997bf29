"""Says why two documents are alike: key phrases, senses, shared terms and excerpts."""
