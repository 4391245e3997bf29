"""The routes under /page: what the page needs beyond the API. They change with the page."""
