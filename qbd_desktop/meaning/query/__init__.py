"""The parser: from whatever a person types to a query."""
