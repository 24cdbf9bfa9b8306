"""Chosen cells, and the rows and games behind them."""
