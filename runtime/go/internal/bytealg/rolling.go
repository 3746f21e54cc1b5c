package bytealg

// Long strings are sought by a rolling hash (Karp and Rabin, 1987). The hash of a window is its
// bytes read as digits in base PrimeRK, which package strings also relies on.
const PrimeRK = 16777619

// HashStrRev returns the hash of s read backwards, and the weight of a byte that has just left a
// window of that length.
func HashStrRev[T string | []byte](s T) (hash, weight uint32) {
	weight = 1
	for i := range len(s) {
		hash += weight * uint32(s[i])
		weight *= PrimeRK
	}
	return hash, weight
}

// IndexRabinKarp returns the index of the first wanted in s, or -1.
func IndexRabinKarp[T string | []byte](s, wanted T) int {
	var goal, hash, weight uint32 = 0, 0, 1
	for i := range len(wanted) {
		goal, weight = goal*PrimeRK+uint32(wanted[i]), weight*PrimeRK
	}
	for i := range len(s) {
		start := i + 1 - len(wanted)
		hash = hash*PrimeRK + uint32(s[i])
		if start > 0 {
			hash -= weight * uint32(s[start-1])
		}
		if hash == goal && start >= 0 && string(s[start:i+1]) == string(wanted) {
			return start
		}
	}
	return -1
}

// LastIndexRabinKarp returns the index of the last wanted in s, or -1.
func LastIndexRabinKarp[T string | []byte](s, wanted T) int {
	goal, weight := HashStrRev(wanted)
	var hash uint32
	for i := len(s) - 1; i >= 0; i-- {
		end := i + len(wanted)
		hash = hash*PrimeRK + uint32(s[i])
		if end < len(s) {
			hash -= weight * uint32(s[end])
		}
		if hash == goal && end <= len(s) && string(s[i:end]) == string(wanted) {
			return i
		}
	}
	return -1
}
