package good

import (
	"fmt"
	"os"
	"testing"
)

func TestMain(m *testing.M) {
	fmt.Println("before")
	m.Run()
	fmt.Println("after")
}

func TestAdd(t *testing.T) {
	t.Cleanup(func() { t.Log("cleaned up") })
	for _, name := range []string{"two words", "same", "same", ""} {
		t.Run(name, func(t *testing.T) { t.Logf("in %s\nsecond line", t.Name()) })
	}
	if add(1, 2) != 3 {
		t.Fail()
	}
}

func TestSkipped(t *testing.T) {
	if testing.Short() {
		t.Skip("too long")
	}
}

func TestParallel(t *testing.T) {
	t.Run("late", func(t *testing.T) {
		t.Parallel()
		t.Log("second")
	})
	t.Log("first")
}

func TestFiles(t *testing.T) {
	if _, err := os.ReadFile("good.go"); err != nil {
		t.Error(err)
	}
	t.Chdir(t.TempDir())
	if _, err := os.ReadFile("good.go"); err == nil {
		t.Error("still in the package's directory")
	}
}

var kept []byte

func TestAllocations(t *testing.T) {
	t.Log(testing.AllocsPerRun(10, func() { kept = make([]byte, 64) }), testing.AllocsPerRun(10, func() {}))
}

func FuzzAdd(f *testing.F) {
	f.Add(1, "one")
	f.Fuzz(func(t *testing.T, n int, name string) { t.Log(n, name) })
}

func BenchmarkMake(b *testing.B) {
	b.ReportAllocs()
	b.SetBytes(64)
	for range b.N {
		kept = make([]byte, 64)
	}
}

func BenchmarkSizes(b *testing.B) {
	for _, size := range []int{1, 1000} {
		b.Run(fmt.Sprint("size=", size), func(b *testing.B) {
			for b.Loop() {
				Double(size)
			}
			b.ReportMetric(float64(size), "items/op")
		})
	}
}
