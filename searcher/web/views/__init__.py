"""What the web page shows: lists of documents, texts side by side, and a map."""
