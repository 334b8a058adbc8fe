package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/rules-fatbin/rules_fatbin/tools/report/internal/execlog"
)

func smallLog(t *testing.T) *testLog {
	l := newLog(t, 2)
	slow := testSource{target: "//k:slow", name: "slow.cu", codegen: 20, assemble: 10, cubin: strings.Repeat("x", 3072)}
	l.compile(slow)
	l.compile(testSource{target: "//k:quick", name: "sm_90.cu", codegen: 1, assemble: 1, cubin: strings.Repeat("x", 1024)})[0].CacheHit = true
	l.add(&execlog.Entry{SymlinkAction: &execlog.SymlinkAction{InputPath: slow.path("sm_80.cubin"), OutputPath: "alias"}})
	l.ends["alias"] = l.ends[slow.path("sm_80.cubin")]
	l.run(testAction{mnemonic: "CppLink", target: "//k:app", seconds: 8, output: "app", inputs: []string{"alias"}}).ExitCode = 1
	return l
}

func TestScreen(t *testing.T) {
	screen, _ := smallLog(t).report()
	expectContains(t, screen,
		"5 actions took 38.0 s from first to last: 40.0 s of work, at most 2 at once.",
		"The longest chain took 38.0 s, so that is what the build waited for.",
		"4 ran and 1 came from a disk or remote cache. 1 failed, first CppLink of //k:app.",
		"20.0 s CudaCodegen k/slow.cu (compute_80) 10.0 s CudaAssemble k/slow.cu (sm_80) 8.0 s CppLink //k:app",
		"30.0 s 75% //k:slow 8.0 s 20% //k:app 2.0 s 5% //k:quick",
		"30.0 s 75% k/slow.cu 2.0 s 5% k/sm_90.cu",
		"Steps: CudaCodegen 21.0 s, CudaAssemble 11.0 s, CppLink 8.0 s Archs: compute_80 21.0 s, sm_80 11.0 s Cached: CudaCodegen 1 of 2",
		"4.0 KiB 3.0 KiB 75% k/slow.cu of //k:slow",
	)
}

func TestNothingRan(t *testing.T) {
	screen, page := newLog(t, 1).report()
	expectContains(t, screen, "No action ran")
	expectContains(t, page, "No action ran")
}

func TestTheWaitForAWorkerIsNotWork(t *testing.T) {
	l := newLog(t, 1)
	l.run(testAction{mnemonic: "Genrule", seconds: 10, output: "out"}).Metrics.QueueTime = toTime(7 * time.Second)
	if work := l.build().work; work != 3*time.Second {
		t.Errorf("the work is %v, want 3s", work)
	}
}

func TestLongestChainOfRandomGraphs(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 30 {
		// With a worker for each action, the build takes as long as its longest chain.
		const actions = 40
		l := newLog(t, actions)
		for i := range actions {
			var inputs []string
			for range min(i, random.IntN(4)) {
				inputs = append(inputs, fmt.Sprint(random.IntN(i)))
			}
			l.run(testAction{mnemonic: "Genrule", seconds: float64(random.IntN(20)), output: fmt.Sprint(i), inputs: inputs})
		}
		b := l.build()
		var sum time.Duration
		for _, i := range b.chain {
			sum += b.steps[i].duration
		}
		if sum != b.wall || b.chainTime != b.wall {
			t.Fatalf("the chain %v takes %v and is said to take %v, but the build took %v", b.chain, sum, b.chainTime, b.wall)
		}
	}
}

func TestLogOfANewerBazel(t *testing.T) {
	l := smallLog(t)
	want, _ := l.report()
	unknown := protowire.AppendString(protowire.AppendTag(nil, 99, protowire.BytesType), "new")
	l.add(&execlog.Entry{})
	for _, entry := range l.entries {
		entry.ProtoReflect().SetUnknown(unknown)
		if entry.Spawn != nil {
			entry.Spawn.Metrics.ProtoReflect().SetUnknown(unknown)
		}
	}
	if got, _ := l.report(); got != want {
		t.Errorf("with unknown fields and entries the report is\n%s\nwant\n%s", got, want)
	}
}

func TestWrongFiles(t *testing.T) {
	for name, data := range map[string][]byte{
		"a JSON log":           []byte(`{"commandArgs": []}`),
		"a binary log":         {4, 0x0a, 2, 'c', 'c'},
		"a profile":            {0x1f, 0x8b, 8, 0, 0, 0},
		"some other zstd file": compress([]byte(strings.Repeat("Some text.\n", 50))),
	} {
		if _, err := readBuild(bytes.NewReader(data), ""); !errors.Is(err, execlog.ErrOtherFormat) {
			t.Errorf("%s gives %v", name, err)
		}
	}
}

func TestCutLogs(t *testing.T) {
	data := smallLog(t).bytes()
	for length := range data {
		if _, err := readBuild(bytes.NewReader(data[:length]), ""); !errors.Is(err, execlog.ErrDamaged) {
			t.Fatalf("the first %d of %d bytes give %v", length, len(data), err)
		}
	}
}

func TestDamagedEntriesCrashNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	plain := smallLog(t).plain()
	opened := 0
	for range 300 {
		damaged := bytes.Clone(plain)
		damaged[random.IntN(len(damaged))] = byte(random.UintN(256))
		if b, err := readBuild(bytes.NewReader(compress(damaged)), ""); err == nil {
			opened++
			r := &report{build: b, sizes: b.compiledSizes(), advice: b.advise()}
			r.writeScreen(io.Discard)
		}
	}
	if opened == 0 || opened == 300 {
		t.Errorf("%d of 300 damaged logs opened, so the damage tests too little", opened)
	}
}

func TestBadCommandLines(t *testing.T) {
	for _, args := range [][]string{nil, {"--nope", "log"}, {"log", "--html=log"}} {
		if err := run(args, io.Discard); !errors.Is(err, errUsage) {
			t.Errorf("%q gives %v", args, err)
		}
	}
}

func TestNamesStayText(t *testing.T) {
	l := newLog(t, 1)
	l.compile(testSource{target: "//k:</script><img src=x>\x1b[2J", name: "a.cu", codegen: 30})
	screen, page := l.report()
	if strings.Contains(screen, "\x1b") || strings.Contains(page, "<img") || strings.Count(page, "</script>") != 2 {
		t.Errorf("a target's name became markup:\n%s\n%s", screen, page)
	}
}

var keepPage = flag.String("page", "", "keep the page of the large build in this file, to look at it")

func TestThousandsOfSources(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	l := newLog(t, 200)
	l.elsewhere = true
	var sources []testSource
	for i := range 3000 {
		weight := random.ExpFloat64()
		sources = append(sources, testSource{
			target: fmt.Sprintf("//ops/group%d:library%d", i/300, random.IntN(1+i%40)), name: fmt.Sprintf("kernel%d.cu", i),
			codegen: 1 + 2*weight*weight, assemble: weight, cubin: strings.Repeat("x", 1+int(weight*500)),
		})
	}
	for _, arch := range []int{75, 80, 86, 90, 100, 120} {
		for i, source := range sources {
			source.arch, source.ptx = arch, strings.Repeat("x", arch)
			if spawns := l.compile(source); i%10 == 0 {
				spawns[0].CacheHit, spawns[1].CacheHit = true, true
			}
		}
	}
	screen, page := l.report()
	expectContains(t, screen, "36000 actions", "The slowest sources, of 3000")
	if lines := strings.Count(screen, "\n"); lines > 40 || len(page) > 3<<20 {
		t.Errorf("the page has %d bytes, and the screen %d lines:\n%s", len(page), lines, screen)
	}
	if *keepPage != "" {
		if err := os.WriteFile(*keepPage, []byte(page), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}
