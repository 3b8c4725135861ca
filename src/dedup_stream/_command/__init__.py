"""The command `dedup-stream`. `main.py` runs it, and each format has a `copy` function of the same shape."""
