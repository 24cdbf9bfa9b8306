"""The paper's recipes, one a module."""
