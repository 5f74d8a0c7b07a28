"""Relation graphs from conversations and text."""
