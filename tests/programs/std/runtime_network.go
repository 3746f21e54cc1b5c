// Sockets with deadlines, HTTP/2 over TLS, a child process, a signal, and a call that blocks.
package main

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"
	"time"
)

func main() {
	runtime.GOMAXPROCS(1)
	listener, _ := net.Listen("tcp", "127.0.0.1:0")
	go func() {
		peer, _ := listener.Accept()
		io.Copy(peer, peer)
	}()
	conn, _ := net.Dial("tcp", listener.Addr().String())
	reply := make([]byte, 4)
	conn.SetReadDeadline(time.Now().Add(5 * time.Millisecond))
	_, err := conn.Read(reply)
	fmt.Println(errors.Is(err, os.ErrDeadlineExceeded))
	conn.SetReadDeadline(time.Time{})
	conn.Write([]byte("echo"))
	io.ReadFull(conn, reply)
	time.AfterFunc(time.Millisecond, func() { conn.Close() })
	_, err = conn.Read(reply[:1])
	fmt.Println(string(reply), errors.Is(err, net.ErrClosed))

	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		io.WriteString(w, r.Proto)
	}))
	server.EnableHTTP2 = true
	server.StartTLS()
	response, _ := server.Client().Get(server.URL)
	body, _ := io.ReadAll(response.Body)
	fmt.Println(string(body))

	out, err := exec.Command("/bin/sh", "-c", "echo child; exit 3").Output()
	fmt.Println(string(out), err)

	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGUSR1)
	syscall.Kill(os.Getpid(), syscall.SIGUSR1)
	fmt.Println(<-signals)

	var pipe [2]int
	syscall.Pipe(pipe[:])
	time.AfterFunc(time.Millisecond, func() { runtime.GC(); syscall.Write(pipe[1], []byte("late")) })
	syscall.Read(pipe[0], reply)
	fmt.Println(string(reply))
}
