package clang

import (
	"regexp"
	"slices"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/options"
)

var unknownFlag = regexp.MustCompile(`error: unknown argument:? '([^']*)'|optimization flag '([^']*)' is not supported`)

// Asking clang takes a third of a plan's time, so the answers for the flags of Bazel's own toolchain are here.
var (
	knownToClang = regexp.MustCompile(`^(-[DUW].*|-O[0-3s]?|-g0?|-std=.*|-fPIC|-fstack-protector|-fno-omit-frame-pointer|-f(function|data)-sections)$`)
	onlyForGCC   = "-fno-canonical-system-headers"
)

// dropForeignFlags removes what Bazel gives every C++ compile and clang does not know. A target's own flags stay, and fail.
func (p *planner) dropForeignFlags() {
	foreign := []string{onlyForGCC}
	global := p.Options.Where(func(o options.Option) bool { return o.Origin.IsGlobal() && o.Words[0] != onlyForGCC })
	if slices.ContainsFunc(global, func(o options.Option) bool { return !knownToClang.MatchString(o.Words[0]) }) {
		output, _ := p.dryRun(slices.Concat(global.Words(), p.common.Words(), []string{"--cuda-host-only"}))
		for _, match := range unknownFlag.FindAllStringSubmatch(output, -1) {
			foreign = append(foreign, match[1]+match[2])
		}
	}
	p.Options = p.Options.Where(func(o options.Option) bool { return !o.Origin.IsGlobal() || !slices.Contains(foreign, o.Words[0]) })
}
