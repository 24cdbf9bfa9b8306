"""The paper's tables and figures, from any release. Every number in them is a recipe's."""
