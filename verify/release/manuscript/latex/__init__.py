"""LaTeX as it would print. Macros are expanded as text; nothing is run, written or computed."""
