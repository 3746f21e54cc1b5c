"""The same as calls.go."""


def ways(steps: int) -> int:
    if steps < 2:
        return 1
    return ways(steps - 1) + ways(steps - 2)


print(ways(34))
