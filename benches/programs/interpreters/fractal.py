"""The same as fractal.go."""


def stays(re: float, im: float) -> bool:
    x, y = 0.0, 0.0
    for _ in range(100):
        if x * x + y * y > 4.0:
            return False
        x, y = x * x - y * y + re, 2.0 * x * y + im
    return True


def main() -> None:
    count = 0
    for row in range(500):
        for column in range(500):
            if stays(column / 200.0 - 2.0, row / 200.0 - 1.25):
                count += 1
    print(count)


main()
