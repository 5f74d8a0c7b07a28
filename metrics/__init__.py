"""Scores from 0 to 1, as plain functions and as `evaluate` modules."""
