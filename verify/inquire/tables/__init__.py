"""The paper's tables, from any release. Every number in them is a recipe's."""
