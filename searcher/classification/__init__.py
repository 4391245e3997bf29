"""Labels a document, from what the learner and its nearest labelled neighbours say."""
