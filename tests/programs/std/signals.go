package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

func main() {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGUSR1, syscall.SIGTERM)
	syscall.Kill(os.Getpid(), syscall.SIGUSR1)
	fmt.Println(<-signals)

	// A child can be killed by a signal that its parent catches.
	fmt.Println(exec.Command("sh", "-c", "kill $$; echo alive").Run())

	// One that is on its way when Stop is called does not end the program.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGUSR1)
	syscall.Kill(os.Getpid(), syscall.SIGUSR1)
	signal.Stop(signals)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	syscall.Kill(os.Getpid(), syscall.SIGINT)
	for ctx.Err() == nil {
	}
	fmt.Println(ctx.Err())

	fmt.Println(signal.Ignored(syscall.SIGUSR2))
	signal.Ignore(syscall.SIGUSR2)
	syscall.Kill(os.Getpid(), syscall.SIGUSR2)
	fmt.Println(signal.Ignored(syscall.SIGUSR2))
}
