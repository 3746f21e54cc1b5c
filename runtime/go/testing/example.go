package testing

import (
	"fmt"
	"internal/phitext"
	"io"
	"os"
	"time"
)

// runExample runs an example, if it is selected, and compares what it prints with its comment.
func (root *T) runExample(example InternalExample) {
	if _, selected, _ := root.names.choose(root.common, example.Name); !selected {
		return
	}
	c, start := root.child(example.Name), time.Now()
	c.announce("=== RUN   " + c.name + "\n")
	got, want := trimSpace(c.capture(example.F)), trimSpace(example.Output)
	if example.Unordered && !sameLines(got, want) {
		c.output = fmt.Appendf(nil, "got:\n%s\n\nwant (unordered):\n%s\n", got, example.Output)
	} else if !example.Unordered && got != want {
		c.output = fmt.Appendf(nil, "got:\n%s\nwant:\n%s\n", got, want)
	}
	if c.duration = time.Since(start); c.output != nil {
		c.Fail()
	}
	c.report()
}

// capture returns what f writes to os.Stdout. A pipe could fill up, with no thread to drain it.
func (c *common) capture(f func()) string {
	file, err := os.CreateTemp("", "example")
	if err != nil {
		fmt.Fprintln(os.Stderr, "testing: cannot capture the output of examples:", err)
		os.Exit(1)
	}
	os.Remove(file.Name())
	defer file.Close()
	stdout := os.Stdout
	os.Stdout, c.signal = file, make(chan struct{}, 1)
	c.spawn(f, func() { os.Stdout = stdout }, func() {})
	file.Seek(0, io.SeekStart)
	text, _ := io.ReadAll(file)
	return string(text)
}

func trimSpace(text string) string {
	start, end := -1, 0
	for i, r := range text {
		if !phitext.IsSpace(r) {
			if start < 0 {
				start = i
			}
			_, size := phitext.FirstRune(text[i:])
			end = i + size
		}
	}
	return text[max(start, 0):end]
}

func sameLines(a, b string) bool {
	first, second, surplus := lines(a), lines(b), map[string]int{}
	for _, line := range first {
		surplus[line]++
	}
	for _, line := range second {
		if surplus[line]--; surplus[line] < 0 {
			return false
		}
	}
	return len(first) == len(second)
}
