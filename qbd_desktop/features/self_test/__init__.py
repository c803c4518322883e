"""`qbd self-test`: proof that an installation works."""
