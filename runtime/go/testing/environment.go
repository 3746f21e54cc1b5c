package testing

import (
	"fmt"
	"os"
)

// environment records what a test changed outside itself.
type environment struct {
	tempRoot, artifacts string
	tempDirs            int
	changedProcess      bool
}

// TempDir returns a new directory, which is removed with the cleanups.
func (c *common) TempDir() string {
	if c.tempRoot == "" {
		var prefix []byte
		for _, r := range c.name[:min(len(c.name), 64)] {
			if class(wordRunes).has(r) {
				prefix = append(prefix, byte(r))
			}
		}
		root, err := os.MkdirTemp("", string(prefix))
		c.check("TempDir", err)
		c.tempRoot = root
		c.Cleanup(func() {
			if c.tempRoot, c.artifacts, err = "", "", os.RemoveAll(root); err != nil {
				c.Errorf("TempDir RemoveAll cleanup: %v", err)
			}
		})
	}
	c.tempDirs++
	dir := fmt.Sprintf("%s/%03d", c.tempRoot, c.tempDirs)
	c.check("TempDir", os.Mkdir(dir, 0o777))
	return dir
}

// ArtifactDir returns the same temporary directory each time.
func (c *common) ArtifactDir() string {
	if c.artifacts == "" {
		c.artifacts = c.TempDir()
	}
	return c.artifacts
}

// Setenv sets an environment variable until the cleanups run.
func (c *common) Setenv(key, value string) {
	c.changeProcess()
	old, wasSet := os.LookupEnv(key)
	c.check("cannot set environment variable", os.Setenv(key, value))
	c.Cleanup(func() {
		if wasSet {
			os.Setenv(key, old)
		} else {
			os.Unsetenv(key)
		}
	})
}

// Chdir changes the working directory until the cleanups run.
func (c *common) Chdir(dir string) {
	c.changeProcess()
	old, err := os.Getwd()
	c.check("Chdir", err)
	c.check("Chdir", os.Chdir(dir))
	c.Cleanup(func() { c.check("Chdir", os.Chdir(old)) })
	if dir[0] != '/' {
		dir, err = os.Getwd()
		c.check("Chdir", err)
	}
	c.Setenv("PWD", dir)
}

const parallelConflict = "testing: test using t.Setenv, t.Chdir, or cryptotest.SetGlobalRandom can not use t.Parallel"

func (c *common) changeProcess() {
	for ancestor := c; ancestor != nil; ancestor = ancestor.parent {
		if ancestor.isParallel {
			panic(parallelConflict)
		}
	}
	c.changedProcess = true
}

func (c *common) check(operation string, err error) {
	if err != nil {
		c.Fatalf("%s: %v", operation, err)
	}
}
