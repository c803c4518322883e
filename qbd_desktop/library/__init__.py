"""The store, the worker pools and the use cases."""
