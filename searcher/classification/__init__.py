"""Labels a document by the vote of its nearest labelled neighbours."""
