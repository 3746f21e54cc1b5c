// An HTTP server on loopback answers 16 clients in the same process, for as many seconds as the
// argument says. It prints the requests per second, the 99th percentile of latency in microseconds,
// and its resident megabytes after the first tenth of the time and at the end. Any error ends it.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

type answer struct {
	Number  int
	Squares []int
}

func serve(w http.ResponseWriter, r *http.Request) {
	number, _ := strconv.Atoi(r.URL.Query().Get("n"))
	reply := answer{Number: number}
	for i := range number % 32 {
		reply.Squares = append(reply.Squares, i*i)
	}
	json.NewEncoder(w).Encode(reply)
}

func ask(client *http.Client, url string, number int) {
	request, _ := http.NewRequest("GET", url+"?n="+strconv.Itoa(number), nil)
	request.Close = number%1000 == 0 // connections come and go too
	response, err := client.Do(request)
	if err != nil {
		log.Fatal(err)
	}
	defer response.Body.Close()
	var reply answer
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil || reply.Number != number {
		log.Fatal("wrong answer: ", reply, err)
	}
}

func residentMegabytes() (resident int) {
	text, _ := os.ReadFile("/proc/self/statm")
	fmt.Sscan(string(text), new(int), &resident)
	return resident * os.Getpagesize() >> 20
}

const bucket = 5 * time.Microsecond

var latencies [20_000]atomic.Int64

func main() {
	seconds, _ := strconv.Atoi(os.Args[1])
	length := time.Duration(seconds) * time.Second
	server := httptest.NewServer(http.HandlerFunc(serve))
	client := &http.Client{Timeout: time.Minute, Transport: &http.Transport{MaxIdleConnsPerHost: 16}}
	var requests atomic.Int64
	var clients sync.WaitGroup
	start := time.Now()
	for range 16 {
		clients.Go(func() {
			for began := time.Now(); began.Sub(start) < length; began = time.Now() {
				ask(client, server.URL, int(requests.Add(1)))
				latencies[min(int(time.Since(began)/bucket), len(latencies)-1)].Add(1)
			}
		})
	}
	time.Sleep(length / 10)
	early := residentMegabytes()
	clients.Wait()
	slowest := len(latencies)
	for slower := int64(0); slower < requests.Load()/100; slower += latencies[slowest].Load() {
		slowest--
	}
	latency := time.Duration(slowest+1) * bucket
	fmt.Println(requests.Load()/int64(seconds), latency.Microseconds(), early, residentMegabytes())
}
