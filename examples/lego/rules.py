"""Each rule yields a sentence for every way in which the bricks break it."""

from collections import Counter

from bricks import sides_of


def find_overlaps(bricks):
    owners = {}
    for brick in bricks:
        other = next((owners[cell] for cell in brick.cells if cell in owners), None)
        if other:
            yield f"The {brick} overlaps the {other}."
        owners.update(dict.fromkeys(brick.cells, brick))


def find_floating(bricks):
    """Studs hold a brick to those above and below it. Touching at the side holds nothing."""
    owners = {cell: brick for brick in bricks for cell in brick.cells}
    held = {brick for brick in bricks if brick.z == 0}
    pending = list(held)
    while pending:
        joined = {owners.get((x, y, z + step)) for x, y, z in pending.pop().cells for step in (-1, 1)}
        pending.extend(joined - held - {None})
        held |= joined
    for brick in bricks:
        if brick not in held:
            yield f"The {brick} floats: nothing joins it to the ground."


def find_shortages(bricks, inventory):
    stock = Counter()
    for item in inventory:
        stock[kind_of(item["size"], item["color"])] += item["count"]
    for kind, count in Counter(kind_of(brick.size, brick.color) for brick in bricks).items():
        if count > stock[kind]:
            yield f"The model needs {count} of {kind}, and the inventory has {stock[kind]}."


def kind_of(size, color):
    """A 4x2 is a 2x4, and Red is red."""
    width, length = sorted(sides_of(size))
    return f"{color.strip().lower()} {width}x{length}"
