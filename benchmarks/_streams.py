"""Made-up input that more than one benchmark uses."""

import json

HOSTS = 500
LINK = "<<$1 --> [diskfull]> =/> <$1 --> [crash]>>"
_NOISE = [f"noise{number}" for number in range(20)]
_EPOCH_S = 1_700_000_000
_MEAN_GAP_S = 30.0


def line(op, statement=None, **fields):
    named = {} if statement is None else {"statement": statement}
    return json.dumps({"op": op, **named, **fields}, separators=(",", ":"))


def event(time_s, host, alert):
    statement = f"<{host} --> [{alert}]>"
    return line("tell", statement, event=True, context=host, time=round(_EPOCH_S + time_s, 3))


def alerts(count, chance):
    """About `count` events from interleaved hosts, and the share of full disks that crashed.

    A host reports every 30 seconds on average, and one report in ten is a full disk, unless its
    last one is recent. Three times in four a crash follows, 5 to 40 seconds later, amid the noise.
    """
    found, full, crashed = [], 0, 0
    for number in range(HOSTS):
        host, time_s, full_at = f"h{number}", 0.0, -100.0
        while len(found) < count * (number + 1) / HOSTS:
            time_s += chance.expovariate(1 / _MEAN_GAP_S)
            if chance.random() < 0.1 and time_s > full_at + 60:
                found.append((time_s, host, "diskfull"))
                full, full_at = full + 1, time_s
                if chance.random() < 0.75:
                    found.append((time_s + chance.uniform(5, 40), host, "crash"))
                    crashed += 1
            else:
                found.append((time_s, host, chance.choice(_NOISE)))
    found.sort()
    # One more round, past the horizon, settles the last trials on a wall clock too.
    last_s = found[-1][0] + 100
    found += [(last_s, f"h{number}", _NOISE[0]) for number in range(min(HOSTS, count))]
    return [event(*each) for each in found], crashed / max(full, 1)


def has_learned(links, share):
    """Whether the planted link outranks the noise, with its frequency within 0.03."""
    return bool(links) and links[0].statement == LINK and abs(links[0].frequency - share) <= 0.03
