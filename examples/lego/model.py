from bricks import place

HEIGHT = 3


def base():
    place("2x4", "blue", 0, 0, 0)
    place("2x4", "blue", 2, 0, 0)


def tower():
    for layer in range(1, HEIGHT + 1):
        place("2x2", "red", 1, 1, layer)


base()
tower()
