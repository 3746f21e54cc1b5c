// Go's own os, with pipes, deadlines and child processes that must not hold up other goroutines.
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

func main() {
	if len(os.Args) > 1 {
		count, _ := io.Copy(os.Stdout, os.Stdin)
		os.Exit(int(count % 100))
	}
	dir, _ := os.MkdirTemp("", "files")
	defer os.RemoveAll(dir)
	os.MkdirAll(filepath.Join(dir, "a", "b"), 0o755)
	os.WriteFile(filepath.Join(dir, "a", "text"), []byte("one\ntwo\n"), 0o600)
	fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		fmt.Println(path, entry.IsDir(), err)
		return nil
	})
	info, _ := os.Stat(filepath.Join(dir, "a", "text"))
	_, err := os.Stat("/no/such/file")
	fmt.Println(info.Size(), info.Mode(), err, errors.Is(err, fs.ErrNotExist))

	reader, writer, _ := os.Pipe()
	reader.SetReadDeadline(time.Now().Add(time.Millisecond))
	fmt.Println(reader.Read(make([]byte, 1)))
	reader.SetReadDeadline(time.Time{})
	go func() {
		writer.WriteString(strings.Repeat("a line\n", 100_000))
		writer.Close()
	}()
	lines := 0
	for scanner := bufio.NewScanner(reader); scanner.Scan(); {
		lines++
	}
	fmt.Println(lines)

	self, _ := os.Executable()
	child := exec.Command(self, "copy")
	child.Stdin = strings.NewReader(strings.Repeat("x", 300_007))
	output, err := child.Output()
	fmt.Println(len(output), err, exec.Command("/no/such/program").Run())

	ctx, cancel := context.WithTimeout(context.Background(), time.Millisecond)
	defer cancel()
	<-ctx.Done()
	fmt.Println(ctx.Err())
}
