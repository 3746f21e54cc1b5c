// Durations, dates and timers.
package main

import (
	"fmt"
	"time"
)

func main() {
	for _, d := range []time.Duration{0, 1, 1100, 2200 * time.Microsecond, -3300 * time.Millisecond, 245 * time.Second, time.Hour + 1, -1 << 63, 1<<63 - 1} {
		back, err := time.ParseDuration(d.String())
		fmt.Println(d, back == d, err, d.Abs(), d.Seconds(), d.Round(time.Second), d.Truncate(time.Millisecond))
	}
	for _, text := range []string{"", "0", "+.5h", "1.s", "3", "-", ".s", "1x", "1.004us", "9223372036854775808ns"} {
		fmt.Println(time.ParseDuration(text))
	}

	east := time.FixedZone("", 5*3600+1800)
	for _, t := range []time.Time{
		{}, time.Unix(0, 0).UTC(), time.Unix(951782400, 120000).UTC(), time.UnixMilli(-1).In(east),
		time.Date(2023, 14, 31, 25, -1, 0, 5e8, time.FixedZone("PST", -8*3600)), time.Date(-5, 1, 1, 12, 0, 0, 0, time.UTC),
	} {
		fmt.Printf("%v %#v %v %v %v %v\n", t, t, t.Unix(), t.YearDay(), t.IsZero(), t.AddDate(0, 1, -1).Weekday())
		for _, layout := range []string{time.RFC3339Nano, time.UnixDate, time.Layout, "Monday Janet January 2 1 _2006 002 __2 pm 5,000 .05 Z07 4"} {
			fmt.Println("  ", t.Format(layout))
		}
		fmt.Println("  ", t.Truncate(time.Hour), t.Round(time.Second), t.Round(7001), t.Round(0))
		fmt.Println("  ", t.Sub(time.Unix(1e9, 0)), t.Compare(t.Add(1)), t.Equal(t.UTC()), t.Add(-time.Hour).Before(t))
	}

	start := time.Now()
	timer, done := time.NewTimer(time.Hour), make(chan bool)
	fmt.Println(timer.Reset(time.Millisecond), (<-timer.C).After(start), timer.Stop())
	timer.Reset(1)
	time.Sleep(time.Millisecond)
	fmt.Println(timer.Stop())
	time.AfterFunc(time.Millisecond, func() { done <- true })
	select {
	case <-timer.C:
		fmt.Println("a stale value")
	case <-time.After(time.Minute):
	case <-done:
	}
	ticker := time.NewTicker(time.Millisecond)
	for range 3 {
		<-ticker.C
	}
	ticker.Stop()
	fmt.Println(time.Since(start) >= 6*time.Millisecond, time.Until(start) < 0)
}
