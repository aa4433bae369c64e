"""Binary STL in millimetres: a closed box for each brick, and a closed prism for each stud that shows."""

import math
import struct

PITCH = 8.0
LAYER = 9.6
GAP = 0.1
STUD_RADIUS = 2.4
STUD_HEIGHT = 1.7
STUD_SIDES = 12


def to_stl(bricks):
    filled = {cell for brick in bricks for cell in brick.cells}
    triangles = [triangle for brick in bricks for triangle in body(brick)]
    for x, y, z in sorted(filled):
        if (x, y, z + 1) not in filled:
            triangles.extend(stud(x, y, z))
    facets = (struct.pack("<12fH", *normal(a, b, c), *a, *b, *c, 0) for a, b, c in triangles)
    return struct.pack("<80sI", b"Brick model", len(triangles)) + b"".join(facets)


def body(brick):
    along_x, along_y = brick.studs
    left, right = brick.x * PITCH + GAP, (brick.x + along_x) * PITCH - GAP
    front, back = brick.y * PITCH + GAP, (brick.y + along_y) * PITCH - GAP
    return prism([(left, front), (right, front), (right, back), (left, back)], brick.z * LAYER, LAYER)


def stud(x, y, z):
    angles = (math.tau * side / STUD_SIDES for side in range(STUD_SIDES))
    centre_x, centre_y = (x + 0.5) * PITCH, (y + 0.5) * PITCH
    outline = [(centre_x + STUD_RADIUS * math.cos(a), centre_y + STUD_RADIUS * math.sin(a)) for a in angles]
    return prism(outline, (z + 1) * LAYER, STUD_HEIGHT)


def prism(outline, bottom, height):
    """The outline is convex and runs anticlockwise, so every triangle faces outwards."""
    low = [(x, y, bottom) for x, y in outline]
    high = [(x, y, bottom + height) for x, y in outline]
    for i in range(len(outline)):
        yield low[i - 1], low[i], high[i]
        yield low[i - 1], high[i], high[i - 1]
    for i in range(2, len(outline)):
        yield high[0], high[i - 1], high[i]
        yield low[0], low[i], low[i - 1]


def normal(a, b, c):
    u, v = ([end - start for start, end in zip(a, corner)] for corner in (b, c))
    cross = (u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0])
    return [part / math.hypot(*cross) for part in cross]
