"""Attributes, conditions and sets of rules, and the set operations on them."""
