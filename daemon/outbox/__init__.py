"""Delivers notifications once the results behind them are committed."""
