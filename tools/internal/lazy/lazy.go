// Package lazy keeps work out of the builder's start, which every action pays for.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp compiles the expression when it is first asked for.
func Regexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
