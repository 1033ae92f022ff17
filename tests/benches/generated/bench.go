package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

var sink string

func main() {
	text, _ := os.ReadFile("ids.txt")
	var ids []uint64
	for _, line := range strings.Fields(string(text)) {
		id, _ := strconv.ParseUint(line, 10, 64)
		ids = append(ids, id)
	}

	pass := func(build func(uint64) string) float64 {
		start := time.Now()
		for _, id := range ids {
			sink = build(id)
		}
		return float64(time.Since(start).Nanoseconds()) / float64(len(ids))
	}

	var ours, theirs []float64
	for round := 0; round < 15; round++ {
		ours = append(ours, pass(func(id uint64) string { return NewUserKeys(id).Cart() }))
		theirs = append(theirs, pass(func(id uint64) string { return "user:{" + strconv.FormatUint(id, 10) + "}:cart" }))
	}
	slices.Sort(ours)
	slices.Sort(theirs)
	fmt.Printf("from the ID\t%f\t%f\n", ours[7], theirs[7])
}
