"""The same as methods.go."""


class Leaf:
    def __init__(self, offset: int) -> None:
        self.offset = offset

    def value(self, x: int) -> int:
        return x + self.offset


class Sum:
    def __init__(self, left: "Node", right: "Node") -> None:
        self.left, self.right = left, right

    def value(self, x: int) -> int:
        return (self.left.value(x) + self.right.value(x)) % 10007


class Product:
    def __init__(self, left: "Node", right: "Node") -> None:
        self.left, self.right = left, right

    def value(self, x: int) -> int:
        return self.left.value(x) * self.right.value(x) % 10007


Node = Leaf | Sum | Product


def build(depth: int, seed: int) -> Node:
    if depth == 0:
        return Leaf(seed % 10)
    left, right = build(depth - 1, seed + 1), build(depth - 1, seed * 3 % 101)
    if seed % 2 == 0:
        return Sum(left, right)
    return Product(left, right)


def main() -> None:
    total = 0
    for seed in range(100):
        tree = build(11, seed)
        for x in range(20):
            total += tree.value(x)
    print(total)


main()
