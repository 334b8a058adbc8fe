package main

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/text"
	"github.com/rules-fatbin/rules_fatbin/tools/report/internal/execlog"
)

// A build is what one log says.
type build struct {
	// steps are in the order of graph's numbers.
	steps []step
	graph *execlog.Graph
	// workspace may still have the build's sources and outputs.
	workspace string

	start      time.Time
	wall, work time.Duration
	// lanes has the row of each step in a timeline where none overlap. width is the number of rows.
	lanes []int
	width int
	// chain is the longest one.
	chain     []int
	chainTime time.Duration
}

func readBuild(log io.Reader, workspace string) (*build, error) {
	b := &build{workspace: workspace}
	var err error
	if b.graph, err = execlog.Read(log, func(action execlog.Action) { b.steps = append(b.steps, newStep(action)) }); err != nil {
		return nil, err
	}
	b.chain, b.chainTime = b.graph.LongestChain(func(i int) time.Duration { return b.steps[i].duration })
	b.layOut()
	return b, nil
}

const noLane = -1

func (b *build) layOut() {
	var timed []int
	b.lanes = slices.Repeat([]int{noLane}, len(b.steps))
	for i, s := range b.steps {
		b.work += s.duration
		if !s.start.IsZero() {
			timed = append(timed, i)
		}
	}
	slices.SortStableFunc(timed, func(i, j int) int { return b.steps[i].start.Compare(b.steps[j].start) })
	var ends []time.Time
	for _, i := range timed {
		s := &b.steps[i]
		b.start = b.steps[timed[0]].start
		lane := slices.IndexFunc(ends, func(end time.Time) bool { return !end.After(s.start) })
		if lane < 0 {
			lane, ends = len(ends), append(ends, time.Time{})
		}
		b.lanes[i], ends[lane] = lane, s.start.Add(s.duration)
		b.wall = max(b.wall, ends[lane].Sub(b.start))
	}
	b.width = len(ends)
}

// waitedForChain is false if more cores or workers would have helped more than a shorter chain.
func (b *build) waitedForChain() bool {
	return 3*b.chainTime >= 2*b.wall
}

// summary answers in a few sentences how long the build took, why, and what was cached.
func (b *build) summary() []string {
	if len(b.steps) == 0 {
		return []string{"No action ran: all outputs were up to date. To measure a whole build, run `bazel clean` first."}
	}
	limit := "more cores or less work would help most"
	if b.waitedForChain() {
		limit = "that is what the build waited for"
	}
	sentences := []string{
		fmt.Sprintf("%s took %s from first to last: %s of work, at most %d at once.",
			text.Counted(len(b.steps), "action"), seconds(b.wall), seconds(b.work), b.width),
		fmt.Sprintf("The longest chain took %s, so %s.", seconds(b.chainTime), limit),
	}
	var cached int
	var failed []string
	for _, s := range b.steps {
		if s.cached {
			cached++
		} else if s.failed {
			failed = append(failed, s.kind+" of "+s.subject())
		}
	}
	sentences = append(sentences, fmt.Sprintf("Of the actions, %d ran and %d came from a disk or remote cache.", len(b.steps)-cached, cached))
	if len(failed) > 0 {
		sentences = append(sentences, fmt.Sprintf("%d failed, first %s.", len(failed), failed[0]))
	}
	return sentences
}

// A group is the steps that have something in common.
type group struct {
	name  string
	steps []*step
	time  time.Duration
}

// groupBy returns the slowest group first. It leaves out the steps for which name gives nothing.
func (b *build) groupBy(name func(*step) string) []*group {
	var groups []*group
	byName := map[string]*group{}
	for i := range b.steps {
		s := &b.steps[i]
		key := name(s)
		if key == "" {
			continue
		}
		if byName[key] == nil {
			byName[key] = &group{name: key}
			groups = append(groups, byName[key])
		}
		g := byName[key]
		g.steps, g.time = append(g.steps, s), g.time+s.duration
	}
	slices.SortStableFunc(groups, func(x, y *group) int { return cmp.Compare(y.time, x.time) })
	return groups
}

func byTarget(s *step) string { return s.target }

// readFile returns a source or output, or nothing if the workspace lacks it.
func (b *build) readFile(path string) []byte {
	if !filepath.IsLocal(path) {
		return nil
	}
	// Evidence from files is optional: the log may come from another machine.
	data, _ := os.ReadFile(filepath.Join(b.workspace, path))
	return data
}

// readOutput returns nothing if a later build has replaced the file.
func (b *build) readOutput(output execlog.Artifact) []byte {
	data := b.readFile(output.Path)
	if sum := sha256.Sum256(data); hex.EncodeToString(sum[:]) != output.Hash {
		return nil
	}
	return data
}

func seconds(d time.Duration) string {
	if d >= 100*time.Second {
		return fmt.Sprintf("%.0f s", d.Seconds())
	}
	return fmt.Sprintf("%.1f s", d.Seconds())
}

func scaled(d time.Duration, factor float64) time.Duration {
	return time.Duration(float64(d) * factor)
}
