"""Rules with a symbol or an interval for each input, such as `01#0##:1`, in lists and tables."""
