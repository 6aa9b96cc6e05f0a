"""The validated sparse graph that the numerical layers work on."""
