"""What a model's script imports. Run as a program, it runs a script and saves the bricks that it placed."""

import json
import re
import runpy
import sys
from typing import NamedTuple

MAX_BRICKS = 2000

placed = []


class Brick(NamedTuple):
    size: str
    color: str
    x: int
    y: int
    z: int
    turned: bool

    @property
    def studs(self):
        """Its extent along x and along y."""
        width, length = sides_of(self.size)
        return (length, width) if self.turned else (width, length)

    @property
    def cells(self):
        along_x, along_y = self.studs
        return [(self.x + i, self.y + j, self.z) for i in range(along_x) for j in range(along_y)]

    def __str__(self):
        return f"{self.color} {self.size} brick at ({self.x}, {self.y}, {self.z})"


def place(size, color, x, y, z, turned=False):
    """Puts a brick's lowest corner at stud (x, y) of layer z."""
    sides_of(size)
    if not isinstance(color, str) or not color.strip():
        raise ValueError(f'A color is a name such as "red", not {color!r}.')
    if any(type(number) is not int for number in (x, y, z)) or z < 0:
        raise ValueError(f"x, y and z are whole numbers, and z is at least 0, unlike {(x, y, z)}.")
    if len(placed) == MAX_BRICKS:
        raise ValueError(f"A model has at most {MAX_BRICKS} bricks.")
    placed.append(Brick(size, color, x, y, z, bool(turned)))


def sides_of(size):
    match = re.fullmatch(r"([1-9][0-9]?)x([1-9][0-9]?)", str(size))
    if not match:
        raise ValueError(f'A size is two numbers of studs such as "2x4", not {size!r}.')
    return int(match[1]), int(match[2])


if __name__ == "__main__":
    script, destination = sys.argv[1:]
    # The script's `import bricks` gives a second copy of this module, and that one holds the bricks.
    import bricks

    try:
        runpy.run_path(script, run_name="__main__")
    finally:
        with open(destination, "w", encoding="utf-8") as file:
            json.dump(bricks.placed, file)
