package main

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// An advice is an edit, and the evidence for it with the gain to expect.
type advice struct {
	Edit   string
	Reason string
}

const (
	// Nobody wants an edit that gains less.
	leastGain = 2 * time.Second
	// More advice of one kind would only repeat itself.
	mostOfAKind = 5
)

// advise returns the advice of each kind that has any, with the greatest gain first.
func (b *build) advise() [][]advice {
	kinds := [][]advice{b.adviseThreads(), b.adviseMemory(), b.advisePrecompiledHeaders(), b.adviseFrontEnds()}
	return slices.DeleteFunc(kinds, func(kind []advice) bool { return len(kind) == 0 })
}

// setOn words an edit. The actions of a cuda_binary or cuda_test belong to NAME.cuda, which no BUILD file has.
func setOn(target, attribute string, value any) string {
	return fmt.Sprintf("Set %s = %#v on %s.", attribute, value, strings.TrimSuffix(target, ".cuda"))
}

func firstOf[T any](items []T, count int) []T {
	return items[:min(len(items), count)]
}
