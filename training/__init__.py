"""Recipes into Trainer runs."""
