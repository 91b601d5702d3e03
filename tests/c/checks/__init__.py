"""Builds, runs and measures the C interface."""
