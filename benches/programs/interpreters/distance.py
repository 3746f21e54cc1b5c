"""The same as distance.go."""


def sequence(seed: int, length: int) -> list[int]:
    items = [0] * length
    for i in range(length):
        seed = seed * 75 % 65537
        items[i] = seed % 4
    return items


def distance(a: list[int], b: list[int]) -> int:
    row = list(range(len(b) + 1))
    for i in range(len(a)):
        diagonal = row[0]
        row[0] = i + 1
        for j in range(len(b)):
            best = diagonal
            if a[i] != b[j]:
                best += 1
            diagonal = row[j + 1]
            if diagonal + 1 < best:
                best = diagonal + 1
            if row[j] + 1 < best:
                best = row[j] + 1
            row[j + 1] = best
    return row[len(b)]


print(distance(sequence(1, 3000), sequence(2, 3000)))
