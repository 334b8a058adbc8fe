package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"google.golang.org/protobuf/encoding/protodelim"
	"google.golang.org/protobuf/proto"

	"github.com/rules-fatbin/rules_fatbin/tools/report/internal/execlog"
)

// A testLog is an execution log of made-up actions, and a workspace that has their outputs.
// e2e/tools checks the report against logs that Bazel wrote.
type testLog struct {
	t         testing.TB
	workspace string
	entries   []*execlog.Entry
	ids       map[string]uint32
	ends      map[string]time.Duration
	// workers has the time at which each is free.
	workers []time.Duration
	// elsewhere keeps the outputs out of the workspace.
	elsewhere bool
}

func newLog(t testing.TB, workers int) *testLog {
	return &testLog{
		t: t, workspace: t.TempDir(), entries: []*execlog.Entry{{Invocation: &execlog.Invocation{}}},
		ids: map[string]uint32{}, ends: map[string]time.Duration{}, workers: make([]time.Duration, workers),
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (l *testLog) write(path, content string) {
	path = filepath.Join(l.workspace, path)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		l.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		l.t.Fatal(err)
	}
}

func (l *testLog) add(entry *execlog.Entry) uint32 {
	entry.Id = uint32(len(l.entries))
	l.entries = append(l.entries, entry)
	return entry.Id
}

func (l *testLog) file(path, content string) uint32 {
	if l.ids[path] == 0 {
		sum := sha256.Sum256([]byte(content))
		digest := must(proto.Marshal(&execlog.Digest{Hash: hex.EncodeToString(sum[:]), SizeBytes: int64(len(content))}))
		l.ids[path] = l.add(&execlog.Entry{File: &execlog.File{Path: path, Detail: digest}})
	}
	return l.ids[path]
}

func toTime(d time.Duration) *execlog.Time {
	return &execlog.Time{Seconds: int64(d / time.Second), Nanos: int32(d % time.Second)}
}

type testAction struct {
	mnemonic, target string
	seconds          float64
	output, content  string
	inputs, args     []string
}

// run starts the action on the first free worker, once its inputs are made.
func (l *testLog) run(a testAction) *execlog.Spawn {
	worker := 0
	for i, free := range l.workers {
		if free < l.workers[worker] {
			worker = i
		}
	}
	start, duration := l.workers[worker], time.Duration(a.seconds*float64(time.Second))
	var inputs []uint32
	for _, input := range a.inputs {
		inputs, start = append(inputs, l.file(input, "")), max(start, l.ends[input])
	}
	l.workers[worker], l.ends[a.output] = start+duration, start+duration
	if !l.elsewhere && a.content != "" {
		l.write(a.output, a.content)
	}
	nested := l.add(&execlog.Entry{InputSet: &execlog.InputSet{InputIds: inputs}})
	spawn := &execlog.Spawn{
		Mnemonic: a.mnemonic, TargetLabel: a.target, Args: a.args,
		InputSetId: l.add(&execlog.Entry{InputSet: &execlog.InputSet{TransitiveSetIds: []uint32{nested}}}),
		Outputs:    []*execlog.Output{{OutputId: l.file(a.output, a.content)}},
		Metrics:    &execlog.Metrics{StartTime: toTime(1000*time.Hour + start), TotalTime: toTime(duration)},
	}
	l.add(&execlog.Entry{Spawn: spawn})
	return spawn
}

// A testSource is compiled for one arch. What is not given is nvcc, and sm_80.
type testSource struct {
	target, name, compiler string
	arch                   int
	codegen, assemble      float64
	ptx, cubin             string
	args                   []string
}

func (s testSource) path(file string) string {
	directory, name, _ := strings.Cut(strings.TrimPrefix(s.target, "//"), ":")
	return fmt.Sprintf("bazel-out/k8-opt/bin/%s/_cuda/%s/src/%[1]s/%[3]s/%s", directory, name, s.name, file)
}

func (l *testLog) compile(s testSource) (spawns []*execlog.Spawn) {
	if s.arch == 0 {
		s.arch = 80
	}
	if s.compiler == "" {
		s.compiler = "nvcc"
	}
	ptx, cubin := s.path(fmt.Sprintf("compute_%d.ptx", s.arch)), s.path(fmt.Sprintf("sm_%d.cubin", s.arch))
	text := fmt.Sprintf(".version 9.0\n.target sm_%d\n%s", s.arch, s.ptx)
	return []*execlog.Spawn{
		l.run(testAction{codegen, s.target, s.codegen, ptx, text, nil, append([]string{"--backend=" + s.compiler}, s.args...)}),
		l.run(testAction{assemble, s.target, s.assemble, cubin, s.cubin, []string{ptx}, s.args}),
	}
}

// Bazel's logs have no checksum.
var encoder = must(zstd.NewWriter(nil, zstd.WithEncoderCRC(false)))

func compress(data []byte) []byte { return encoder.EncodeAll(data, nil) }

func (l *testLog) bytes() []byte { return compress(l.plain()) }

func (l *testLog) plain() []byte {
	var plain bytes.Buffer
	for _, entry := range l.entries {
		must(protodelim.MarshalTo(&plain, entry))
	}
	return plain.Bytes()
}

func (l *testLog) build() *build {
	return must(readBuild(bytes.NewReader(l.bytes()), l.workspace))
}

// report runs the program as `bazel run` would, and returns the screen and the page.
func (l *testLog) report(args ...string) (screen, page string) {
	l.write("build.log", string(l.bytes()))
	l.t.Chdir(l.t.TempDir())
	l.t.Setenv("BUILD_WORKING_DIRECTORY", l.workspace)
	l.t.Setenv("BUILD_WORKSPACE_DIRECTORY", l.workspace)
	var out strings.Builder
	if err := run(append([]string{"build.log"}, args...), &out); err != nil {
		l.t.Fatal(err)
	}
	return out.String(), string(must(os.ReadFile(filepath.Join(l.workspace, "build.log.html"))))
}

func expectContains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}
