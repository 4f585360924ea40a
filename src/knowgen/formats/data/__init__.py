"""Files of labelled rows. `reader` gives every cell as text, and `labelled` gives it a meaning."""
