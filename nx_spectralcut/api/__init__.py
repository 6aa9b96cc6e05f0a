"""The documented functions: convert, call, convert back."""
