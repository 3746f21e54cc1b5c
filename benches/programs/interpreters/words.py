"""The same as words.go."""


def main() -> None:
    letters = "abcdefghijklmnopqrstuvwxyz"
    counts: dict[str, int] = {}
    seed, last, most = 1, "", 0
    for _ in range(3000000):
        seed = seed * 75 % 65537
        start = seed % 20
        word = letters[start : start + 1 + seed % 3]
        pair = last + " " + word
        count = counts.get(pair, 0) + 1
        counts[pair] = count
        if count > most:
            most = count
        last = word
    print(len(counts), most)


main()
