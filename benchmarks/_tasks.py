"""Pong, Alien and Cartpole, for any program that speaks ONA's shell protocol.

Each takes `act`, which sends lines and returns the operations executed, and gives a score.
"""

import math


def pong(act, rng, steps=10_000):
    """The share of balls hit."""
    width, height = 50, 20
    x, y, dx, dy, bat, speed = width // 2, height // 5, 1, 1, 20, 0
    hits = misses = 0
    for _ in range(steps):
        done = act("ball_right. :|:" if bat < x else "ball_left. :|:", "good! :|:")
        dx = 1 if x <= 0 else -1 if x >= width - 1 else dx
        dy = 1 if y <= 0 else -1 if y >= height - 1 else dy
        x, y = x + dx, y + dy
        if y == 0:
            if abs(x - bat) <= 4:
                hits += 1
                done += act("good. :|:")
            else:
                misses += 1
        if y == 0 or x == 0 or x >= width - 1:
            x, y = rng.randrange(width), height // 2 + rng.randrange(height // 2)
            dx = rng.choice((-1, 1))
        for name in done + act("5"):
            speed = -4 if name == "^left" else 4
        bat = max(0, min(width - 1, bat + speed))
    return hits / (hits + misses)


def alien(act, rng, steps=20_000):
    """The share of shots that hit."""
    target = gun = 0.5
    hits = shots = 0
    for _ in range(steps):
        seen = "left" if target <= gun - 0.18 else "right" if target > gun + 0.18 else "centre"
        for name in act(f"{seen}. :|:", "good! :|:"):
            if name == "^shoot":
                shots += 1
                if seen == "centre":
                    hits += 1
                    act("good. :|:")
                    target = rng.random()
            else:
                gun = max(0.0, min(1.0, gun + (0.1 if name == "^right" else -0.1)))
    return hits / max(shots, 1)


def cartpole(act, _rng, steps=10_000):
    """Steps near upright, as a share of those and the steps below the horizontal."""
    angle, spin = -math.pi / 2, 0.0
    successes = failures = 0
    for _ in range(steps):
        angle = (angle + spin + math.pi) % (2 * math.pi) - math.pi
        spin = max(-0.3, min(0.3, spin + 0.2 * math.cos(angle)))
        done = []
        if abs(angle + math.pi / 2) <= 0.5:
            successes += 1
            done += act("good. :|:")
        elif angle > 0:
            failures += 1
        eighth = int((angle + math.pi) / (2 * math.pi) * 8)
        for name in done + act(f"at{eighth}. :|:", "good! :|:", "3"):
            spin += 0.2 if (name == "^right") == (angle > 0) else -0.2
    return successes / (successes + failures)


TASKS = {
    "pong": (pong, ["^left", "^right"]),
    "alien": (alien, ["^left", "^right", "^shoot"]),
    "cartpole": (cartpole, ["^left", "^right"]),
}
