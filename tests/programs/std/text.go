package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

func main() {
	words := strings.Fields("pear 12 apple 7 fig")
	slices.Sort(words)
	fmt.Println(strings.Join(words, ","))
	_, err := strconv.Atoi(words[2])
	fmt.Println(err)
}
