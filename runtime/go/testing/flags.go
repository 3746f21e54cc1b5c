package testing

import (
	"fmt"
	"internal/phitext"
	"os"
	"time"
)

type options struct {
	run, skip, bench, list             string
	verbose, short, failFast, benchMem bool
	panicOnExit                        bool
	count                              int
	timeout, benchTime                 time.Duration
	benchIterations                    int // if not 0, it counts instead of benchTime
}

var flags = options{count: 1, benchTime: time.Second}

// readFlags takes the -test.* arguments out of os.Args, so that a TestMain may call flag.Parse.
func readFlags() {
	kept := os.Args[:1:1]
	for rest := os.Args[1:]; len(rest) > 0; rest = rest[1:] {
		setting, ours := phitext.CutPrefix(rest[0], "-test.")
		if !ours {
			kept = append(kept, rest[0])
			continue
		}
		name, value, hasValue := phitext.Cut(setting, '=')
		if toggle := flags.toggle(name); toggle != nil {
			*toggle = value != "false" && value != "0"
			continue
		}
		if !hasValue && len(rest) > 1 {
			value, rest = rest[1], rest[1:]
		}
		if problem := flags.set(name, value); problem != "" {
			fmt.Fprintf(os.Stderr, "invalid value %q for flag -test.%s: %s\n", value, name, problem)
			os.Exit(2)
		}
	}
	os.Args = kept
}

func (o *options) toggle(name string) *bool {
	switch name {
	case "v":
		return &o.verbose
	case "paniconexit0":
		return &o.panicOnExit
	case "short":
		return &o.short
	case "failfast":
		return &o.failFast
	case "benchmem":
		return &o.benchMem
	}
	return nil
}

func (o *options) set(name, value string) (problem string) {
	var err error
	switch name {
	case "run":
		o.run = value
	case "skip":
		o.skip = value
	case "bench":
		o.bench = value
	case "cpu", "parallel": // Tests take turns.
	case "list":
		o.list = value
	case "count":
		count, ok := phitext.Number(value, 10)
		if o.count = int(count); !ok || o.count < 0 {
			return "invalid count"
		}
	case "timeout":
		if o.timeout, err = time.ParseDuration(value); err != nil {
			return "invalid duration"
		}
	case "benchtime":
		if digits, after, isCount := phitext.Cut(value, 'x'); isCount && after == "" {
			count, _ := phitext.Number(digits, 10)
			if o.benchIterations = int(count); o.benchIterations <= 0 {
				return "invalid count"
			}
		} else if o.benchTime, err = time.ParseDuration(value); err != nil || o.benchTime <= 0 {
			return "invalid duration"
		}
	default:
		return "this flag needs Go installed"
	}
	return ""
}
