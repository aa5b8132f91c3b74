"""Write a log of flights, of which about seven in ten are on time."""

import json
import random
import sys

rng = random.Random(5)
for number in range(int(sys.argv[1]) if len(sys.argv) > 1 else 60):
    outcome = "positive" if rng.random() < 0.7 else "negative"
    report = {"op": "tell", "statement": "<flight --> on-time>", "positive": 0, "negative": 0}
    print(json.dumps({**report, outcome: 1, "evidence": f"flight-{number}"}))
