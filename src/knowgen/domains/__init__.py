"""The sources of rows, and the known concepts behind them."""
