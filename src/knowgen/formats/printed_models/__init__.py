"""Trees and rule lists as other tools print them.

Each tool's module recognises its output, and rewrites its rules in the if-then notation.
"""
