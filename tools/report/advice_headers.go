package main

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	// A side whose quickest source takes less has no heavy header.
	heavyHeader = time.Second
	// The share of clang's own time that a precompiled header saves. docs/performance.md has the measurements.
	savedShare = 0.35
)

// advisePrecompiledHeaders finds clang's targets whose sources all start with one header, and are all slow.
func (b *build) advisePrecompiledHeaders() (all []advice) {
	for _, target := range b.groupBy(byTarget) {
		gain, sources := precompilingGain(target.steps)
		if gain < max(leastGain, target.time/10) {
			continue
		}
		if header := b.commonHeader(sources); header != "" {
			all = append(all, advice{
				setOn(target.name, "precompiled_header", b.labelFrom(target.name, header)),
				fmt.Sprintf("Its %d sources all start with that header, and clang parses it for each. That should save about %s of the target's %s of work.",
					len(sources), seconds(gain), seconds(target.time)),
			})
		}
		if len(all) == mostOfAKind {
			break
		}
	}
	return all
}

// precompilingGain counts nothing for a target that precompiles already.
func precompilingGain(steps []*step) (gain time.Duration, sources []string) {
	sides, seen := map[string][]time.Duration{}, map[string]bool{}
	for _, s := range steps {
		if s.usesOwnHeader {
			return 0, nil
		}
		if s.compiler == "clang" && s.kind == codegen && !s.cached && s.source != "" {
			sides[s.arch], seen[s.source] = append(sides[s.arch], s.duration), true
		}
	}
	for _, times := range sides {
		// The header cannot take longer than the quickest source, and is still parsed once.
		if quickest := slices.Min(times); quickest >= heavyHeader && len(seen) > 1 {
			var total time.Duration
			for _, each := range times {
				total += each
			}
			gain += min(scaled(total, savedShare), scaled(quickest, float64(len(times)-1)))
		}
	}
	return gain, slices.Sorted(maps.Keys(seen))
}

var leadingInclude = regexp.MustCompile(`^(?:\s|//[^\n]*\n|/\*(?:[^*]|\*+[^*/])*\*+/)*#\s*include\s*"([^"\n]+)"`)

// commonHeader returns the path of the file that each source includes before anything else, if there is one.
func (b *build) commonHeader(sources []string) (common string) {
	for _, source := range sources {
		match := leadingInclude.FindSubmatch(bytes.TrimPrefix(b.readFile(source), []byte("\ufeff")))
		if match == nil {
			return ""
		}
		candidates := []string{path.Join(path.Dir(source), string(match[1])), path.Clean(string(match[1]))}
		i := slices.IndexFunc(candidates, func(candidate string) bool { return len(b.readFile(candidate)) > 0 })
		if i < 0 || common != "" && common != candidates[i] {
			return ""
		}
		common = candidates[i]
	}
	return common
}

// labelFrom names a file as the BUILD file of target would.
func (b *build) labelFrom(target, file string) string {
	directory := path.Dir(file)
	for directory != "." && b.readFile(directory+"/BUILD.bazel") == nil && b.readFile(directory+"/BUILD") == nil {
		directory = path.Dir(directory)
	}
	name := strings.TrimPrefix(file, directory+"/")
	owner := "//" + strings.TrimSuffix(directory, ".") + ":"
	if strings.HasPrefix(target, owner) {
		return name
	}
	return owner + name
}
