// Files, directories and the environment, with the errors that Go gives.
package main

import (
	"errors"
	"fmt"
	"os"
)

func main() {
	dir, err := os.MkdirTemp("", "library*os")
	fmt.Println(err, os.Chdir(dir), os.Mkdir("sub", 0o755))
	fmt.Println(os.WriteFile("sub/a", []byte("hello\n"), 0o644))

	f, _ := os.OpenFile("sub/a", os.O_RDWR|os.O_APPEND, 0)
	fmt.Fprintf(f, "%d\n", 42)
	fmt.Println(f.Seek(6, 0))
	var n int
	fmt.Println(fmt.Fscan(f, &n))
	fmt.Println(f.Read(make([]byte, 4)))
	fmt.Println(n, f.Name(), f.Close(), f.Close())
	_, err = f.WriteString("late")
	fmt.Println(err, errors.Is(err, os.ErrClosed))
	data, err := os.ReadFile("sub/a")
	fmt.Printf("%q %v\n", data, err)

	_, err = os.Open("missing")
	var path *os.PathError
	fmt.Println(err, os.IsNotExist(err), errors.Is(err, os.ErrNotExist), os.IsExist(err), errors.As(err, &path))
	fmt.Printf("%T %T %#v\n", err, path.Err, path)
	_, err = os.ReadFile("sub")
	fmt.Println(err, "|", os.Mkdir("sub", 0o755), "|", os.Remove("sub"), "|", os.Chdir("sub/a"))
	fmt.Println(os.RemoveAll(dir), os.RemoveAll(dir), os.IsNotExist(os.Chdir(dir)), os.FileMode(0o640))

	fmt.Println(os.Setenv("LIBRARY_OS", "a=b"), os.Getenv("LIBRARY_OS"), os.Setenv("a=b", ""))
	os.Unsetenv("LIBRARY_OS")
	fmt.Println(os.LookupEnv("LIBRARY_OS"))
	fmt.Println(len(os.Args), os.Stdout.Fd())
}
