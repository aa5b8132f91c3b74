"""Events in time, the links that they teach, and goals that those links serve."""
