"""The second stage of a search: what the words of a query may mean in this library."""
