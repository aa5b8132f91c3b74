"""Write a day of made-up alerts from 200 hosts, as CSV. The tutorial learns from them.

Hidden among the noise:
- a full disk is followed by a crash 3 times in 4, about 40 seconds later;
- a crash is always followed by a restart, about 20 seconds later, but for once, on db7.

The log ends just after the disk of web42 has filled up.
"""

import csv
import random
import sys
from datetime import datetime, timedelta

START = datetime(2026, 3, 2)
DAY_S = 86_400
HOSTS = [f"{role}{number}" for role in ("web", "db") for number in range(1, 101)]
NOISE = ["high cpu", "slow query", "login failed", "packet loss"]


def alerts(chance):
    for host in HOSTS:
        for _ in range(40):
            yield chance.uniform(0, DAY_S - 600), host, chance.choice(NOISE)
        for start_s in (0, DAY_S / 2):
            time_s = start_s + chance.uniform(0, DAY_S / 2 - 1_200)
            yield time_s, host, "disk full"
            if chance.random() < 0.75:
                time_s += chance.uniform(35, 45)
                yield time_s, host, "crash"
                yield time_s + chance.uniform(17, 29), host, "restart"
    yield DAY_S - 340, "db7", "disk full"
    yield DAY_S - 300, "db7", "crash"
    yield DAY_S - 1, "web42", "disk full"


def main():
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["time", "host", "alert", "monitor"])
    for time_s, host, alert in sorted(alerts(random.Random(1))):
        monitor = "agent" if alert in NOISE else "watchdog"
        table.writerow([START + timedelta(seconds=int(time_s)), host, alert, monitor])


if __name__ == "__main__":
    main()
