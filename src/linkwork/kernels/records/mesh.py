"""The layout of an island whose joints are iterated."""


class Mesh:
    colours: int
