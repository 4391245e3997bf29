"""The collection's own key phrases: mining them, and finding them in a text."""
