"""An agent learns to walk a corridor. Halfway through, its motors are swapped."""

import argparse

import trio

import streamnars

LENGTH, TRIPS = 4, 60


class Corridor:
    def __init__(self):
        self.cell = 0
        self.forward = "^right"
        self.moved = trio.Event()

    async def move(self, execute):
        step = 1 if execute.operation == self.forward else -1
        self.cell = max(0, self.cell + step)
        self.moved.set()


async def trip(nars, corridor):
    """The steps that it takes to get home."""
    corridor.cell = steps = 0
    while corridor.cell < LENGTH:
        corridor.moved = trio.Event()
        await nars.tell(f"cell{corridor.cell}", event=True)
        await nars.want("home", event=True)
        await corridor.moved.wait()
        steps += 1
    await nars.tell("home", event=True)
    await nars.think(100)  # a rest, so that one trip is not taken for the cause of the next
    return steps


async def learn():
    corridor, curve = Corridor(), []
    async with (
        streamnars.open_reasoner(clock="records") as nars,
        nars.operation("^left", corridor.move, explore=0.2),
        nars.operation("^right", corridor.move, explore=0.2),
    ):
        for corridor.forward in ("^right", "^left"):
            curve += [await trip(nars, corridor) for _ in range(TRIPS)]
    return curve


def plot(curve, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 3), layout="constrained")
    axes = figure.subplots()
    axes.plot(range(1, len(curve) + 1), curve, marker=".")
    axes.axvline(TRIPS + 0.5, color="grey", linestyle="--", label="motors swapped")
    axes.set(xlabel="trip", ylabel="steps to get home", yscale="log")
    axes.set_yticks([4, 8, 16, 32, 64, 128], labels=[4, 8, 16, 32, 64, 128])
    axes.minorticks_off()
    axes.legend()
    figure.savefig(path, dpi=110)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plot", metavar="FILE", help="draw the learning curve")
    args = parser.parse_args()
    curve = trio.run(learn)
    first, learned, swapped, last = (
        sum(curve[start : start + 5]) / 5 for start in (0, TRIPS - 5, TRIPS, 2 * TRIPS - 5)
    )
    print(
        f"steps per trip, at best {LENGTH}: {first} at first, {learned} once learned, "
        f"{swapped} after the swap, {last} at the end"
    )
    if args.plot:
        plot(curve, args.plot)


if __name__ == "__main__":
    main()
