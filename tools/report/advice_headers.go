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

	"github.com/rules-fatbin/rules_fatbin/tools/report/internal/execlog"
)

// These are rounded down from the benchmark's heavy workload.
const (
	// Parsing a header takes this many times as long as preprocessing it.
	parseOverPreprocess = 3
	// Checking a header and precompiling it cost as much as this many parses.
	parsesToPrecompile = 4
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
	// No source can have spent longer on the header than the quickest did.
	var bounds []time.Duration
	sides, seen := map[string]int{}, map[string]bool{}
	for _, s := range steps {
		switch {
		case s.usesOwnHeader:
			return 0, nil
		case s.compiler != "clang" || s.cached || s.source == "":
		case s.kind == codegen:
			bounds, seen[s.source] = append(bounds, s.duration), true
			sides[s.arch]++
		case s.kind == preprocess:
			packs := slices.DeleteFunc(slices.Clone(s.outputs), func(a execlog.Artifact) bool { return path.Ext(a.Path) != ".pack" })
			bounds = append(bounds, parseOverPreprocess*s.duration/time.Duration(max(len(packs), 1)))
		}
	}
	for _, count := range sides {
		gain += time.Duration(count-parsesToPrecompile) * slices.Min(bounds)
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
