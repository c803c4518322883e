"""Words to sound and back, as functions over arrays."""
