"""All that decides a verdict. Start at `run.py`."""
