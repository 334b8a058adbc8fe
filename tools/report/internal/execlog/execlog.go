// Package execlog reads the log that Bazel writes for --execution_log_compact_file: the actions of one build,
// and which of them needed which.
package execlog

//go:generate protoc --go_out=. --go_opt=paths=source_relative execlog.proto

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/klauspost/compress/zstd"
	"google.golang.org/protobuf/encoding/protodelim"
	"google.golang.org/protobuf/proto"
)

// The errors for a file that cannot be read.
var (
	ErrOtherFormat = errors.New("not a compact execution log; have Bazel write one with --execution_log_compact_file=FILE")
	ErrDamaged     = errors.New("cut short or damaged; Bazel finishes the log only when the build ends, so wait for that, or copy the file again")
)

// An Action is a command that Bazel ran, or whose result it took from a disk or remote cache.
type Action struct {
	Mnemonic, Label string
	Args            []string
	Outputs         []Artifact
	Cached, Failed  bool
	// Start is zero if the log has none. Neither it nor Duration includes the wait for a remote worker.
	Start    time.Time
	Duration time.Duration
}

// An Artifact is an output. Only a file that was written has a hash and a size.
type Artifact struct {
	Path, Hash string
	Size       int64
}

// The longest entries are the command lines of links, at a few megabytes.
const maxEntrySize = 64 << 20

var zstdMagic = []byte{0x28, 0xb5, 0x2f, 0xfd}

// Read gives visit each action, after all those that it needed. The graph numbers them in that order.
func Read(log io.Reader, visit func(Action)) (*Graph, error) {
	compressed := bufio.NewReader(log)
	if start, err := compressed.Peek(len(zstdMagic)); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	} else if !bytes.HasPrefix(zstdMagic, start) {
		return nil, ErrOtherFormat
	}
	decoder, err := zstd.NewReader(compressed, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	defer decoder.Close()

	r := reader{artifacts: map[uint32]Artifact{}, sets: map[uint32]int{}, producers: map[string]int{}, visit: visit}
	stream := &watched{Reader: decoder}
	entries := bufio.NewReader(stream)
	for first := true; ; first = false {
		var entry Entry
		err := protodelim.UnmarshalOptions{MaxSize: maxEntrySize}.UnmarshalFrom(entries, &entry)
		switch {
		case first && stream.size > 0 && entry.GetInvocation() == nil:
			return nil, ErrOtherFormat
		case !first && errors.Is(err, io.EOF):
			return &r.graph, nil
		case err == nil:
			err = r.add(&entry)
		}
		if err != nil {
			return nil, fmt.Errorf("%w (%w)", ErrDamaged, err)
		}
	}
}

// watched tells a stream that breaks before its first byte from one that holds something else.
type watched struct {
	io.Reader
	size int
}

func (w *watched) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	w.size += n
	return n, err
}

type reader struct {
	graph     Graph
	actions   int
	artifacts map[uint32]Artifact
	// These give a node of the graph. A set has one only if an action wrote something in it.
	sets      map[uint32]int
	producers map[string]int
	visit     func(Action)
}

func (r *reader) add(entry *Entry) error {
	switch id := entry.GetId(); {
	case entry.File != nil:
		var digest Digest
		if err := proto.Unmarshal(entry.File.GetDetail(), &digest); err != nil {
			return err
		}
		r.artifacts[id] = Artifact{Path: entry.File.GetPath(), Hash: digest.GetHash(), Size: digest.GetSizeBytes()}
	case entry.Directory != nil:
		r.artifacts[id] = Artifact{Path: entry.Directory.GetPath()}
	case entry.UnresolvedSymlink != nil:
		r.artifacts[id] = Artifact{Path: entry.UnresolvedSymlink.GetPath()}
	case entry.InputSet != nil:
		r.addSet(id, r.nodes(append(entry.InputSet.GetInputIds(), entry.InputSet.GetTransitiveSetIds()...)...))
	case entry.RunfilesTree != nil:
		r.addSet(id, r.nodes(entry.RunfilesTree.GetInputSetId()))
	case entry.SymlinkAction != nil:
		if producer, found := r.producers[entry.SymlinkAction.GetInputPath()]; found {
			r.producers[entry.SymlinkAction.GetOutputPath()] = producer
		}
	case entry.Spawn != nil:
		r.addAction(entry.Spawn)
	}
	return nil
}

// nodes returns what stands in the graph for those of the sets and files that some action wrote.
func (r *reader) nodes(ids ...uint32) (nodes []int) {
	for _, id := range ids {
		if set, found := r.sets[id]; found {
			nodes = append(nodes, set)
		} else if producer, found := r.producers[r.artifacts[id].Path]; found {
			nodes = append(nodes, producer)
		}
	}
	return nodes
}

func (r *reader) addSet(id uint32, inputs []int) {
	if len(inputs) > 0 {
		r.sets[id] = r.graph.add(noAction, inputs)
	}
}

func (r *reader) addAction(spawn *Spawn) {
	node := r.graph.add(r.actions, r.nodes(spawn.GetInputSetId(), spawn.GetToolSetId()))
	r.actions++

	metrics := spawn.GetMetrics()
	queued := metrics.GetQueueTime().duration()
	action := Action{
		Mnemonic: spawn.GetMnemonic(), Label: spawn.GetTargetLabel(), Args: spawn.GetArgs(),
		Cached: spawn.GetCacheHit(), Failed: spawn.GetExitCode() != 0,
		Duration: max(metrics.GetTotalTime().duration()-queued, 0),
	}
	if start := metrics.GetStartTime(); start.GetSeconds() > 0 {
		action.Start = time.Unix(0, 0).Add(start.duration() + queued)
	}
	for _, output := range spawn.GetOutputs() {
		artifact, written := r.artifacts[output.GetOutputId()]
		if written {
			r.producers[artifact.Path] = node
		} else {
			artifact.Path = output.GetInvalidOutputPath()
		}
		action.Outputs = append(action.Outputs, artifact)
	}
	r.visit(action)
}

func (t *Time) duration() time.Duration {
	return time.Duration(t.GetSeconds())*time.Second + time.Duration(t.GetNanos())
}
