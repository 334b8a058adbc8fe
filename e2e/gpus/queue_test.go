package gpus

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

// programs has with_gpus, and a test that knows nothing of the queue.
type programs struct{ withGPUs, plain string }

func compile(t *testing.T) programs {
	t.Helper()
	p := programs{filepath.Join(t.TempDir(), "with_gpus"), filepath.Join(t.TempDir(), "plain")}
	// Users compile it with their own flags.
	harness.Exec(t, filepath.Join(harness.Checkout(), "tools/with_gpus"), "g++", "-std=c++11", "-fno-exceptions", "-Wall", "-Wextra", "-Wconversion",
		"-Wshadow", "-pedantic", "-Werror", "main.cc", "take.cc", "queue.cc", "driver.cc", "-ldl", "-o", p.withGPUs)
	harness.Exec(t, "testdata", "g++", "-I.", "gpus/plain.cc", "gpus/cards.cc", "-ldl", "-o", p.plain)
	return p
}

// A holder is a running test that keeps its cards until it is told to end.
type holder struct {
	cmd   *exec.Cmd
	stdin io.Closer
	lines chan string
}

func (m machine) command(env []string, words ...string) *exec.Cmd {
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Env = slices.Concat(m.env, env)
	return cmd
}

func start(t *testing.T, cmd *exec.Cmd) holder {
	t.Helper()
	stdin, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	stderr, err := cmd.StderrPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	h := holder{cmd: cmd, stdin: stdin, lines: make(chan string, 10)}
	go func() {
		defer close(h.lines)
		for scanner := bufio.NewScanner(stderr); scanner.Scan(); {
			if !strings.Contains(scanner.Text(), "waited") {
				h.lines <- scanner.Text()
			}
		}
	}()
	t.Cleanup(h.kill)
	return h
}

func (h holder) kill() { _, _ = h.cmd.Process.Kill(), h.cmd.Wait() }

func (h holder) end() { _, _ = h.stdin.Close(), h.cmd.Wait() }

// says waits for the next line, which must end with the text.
func (h holder) says(t *testing.T, text string) holder {
	t.Helper()
	select {
	case line := <-h.lines:
		if !strings.HasSuffix(line, text) {
			t.Fatalf("%s said %q, want %q", h.cmd, line, text)
		}
	case <-time.After(time.Minute):
		t.Fatalf("%s never said %q", h.cmd, text)
	}
	// Arrivals in the same millisecond have no order.
	time.Sleep(2 * time.Millisecond)
	return h
}

const waiting = "which counts against the test's timeout"

func TestQueue(t *testing.T) {
	p := compile(t)
	// asker returns a function that starts a test on a new machine. Its words are options of with_gpus, and variables.
	asker := func(t *testing.T, cards int) func(words ...string) holder {
		m := newMachine(t, cards)
		return func(words ...string) holder {
			options := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return word[0] != '-' })
			env := slices.DeleteFunc(words, func(word string) bool { return word[0] == '-' })
			return start(t, m.command(env, slices.Concat([]string{p.withGPUs}, options, []string{p.plain, "--hold"})...))
		}
	}

	t.Run("the log shows an overlap", func(t *testing.T) {
		m := newMachine(t, 1)
		start(t, m.command(nil, p.plain, "--hold")).says(t, "cards: 0")
		start(t, m.command(nil, p.plain, "--hold")).says(t, "cards: 0")
		harness.ExpectEqual(t, "overlaps", m.usage(t).Overlaps, map[string]bool{"outside outside": true})
	})
	t.Run("a killed test frees its cards and its place", func(t *testing.T) {
		ask := asker(t, 2)
		first := ask("--gpus=2").says(t, "cards: 0 1")
		second, third := ask("--gpus=2").says(t, waiting), ask().says(t, waiting)
		second.kill()
		first.kill()
		third.says(t, "cards: 0")
	})
	t.Run("small tests do not overtake a large one", func(t *testing.T) {
		ask := asker(t, 2)
		first := ask().says(t, "cards: 0")
		large := ask("--gpus=2").says(t, waiting)
		small := ask().says(t, waiting)
		first.end()
		large.says(t, "cards: 0 1").end()
		small.says(t, "cards: 0")
	})
	t.Run("CUDA_VISIBLE_DEVICES", func(t *testing.T) {
		ask := asker(t, 4)
		first := ask("CUDA_VISIBLE_DEVICES=3,1").says(t, "cards: 3")
		ask("CUDA_VISIBLE_DEVICES=GPU-3,GPU-1,7,0").says(t, "cards: 1")
		blocked := ask("CUDA_VISIBLE_DEVICES=1,3").says(t, waiting)
		ask("--gpus=2").says(t, "cards: 0 2")
		first.end()
		blocked.says(t, "cards: 3")
	})
	t.Run("sharing", func(t *testing.T) {
		ask := asker(t, 2)
		var small []holder
		for _, card := range []string{"0", "1", "0", "1"} {
			small = append(small, ask("--tests_per_gpu=2").says(t, "cards: "+card))
		}
		whole := ask().says(t, waiting)
		small[0].end()
		small[1].end()
		small[3].end()
		whole.says(t, "cards: 1")
		for range 2 {
			ask("RULES_FATBIN_TESTS_PER_GPU=4").says(t, "cards: 0")
		}
		ask("--tests_per_gpu=4").says(t, waiting)
	})
	t.Run("a test's variable comes before the option", func(t *testing.T) {
		ask := asker(t, 3)
		ask("--gpus=3", "RULES_FATBIN_GPUS=2").says(t, "cards: 0 1")
		ask("RULES_FATBIN_GPUS=0").says(t, "cards: 0 1 2")
	})
	t.Run("a script keeps its card", func(t *testing.T) {
		m := newMachine(t, 2)
		start(t, m.command(nil, p.withGPUs, "/bin/sh", "-c", `exec 3<&- 4<&-; "$0" "$1" --hold`, p.withGPUs, p.plain)).says(t, "cards: 0")
		start(t, m.command(nil, p.withGPUs, p.plain, "--hold")).says(t, "cards: 1")
	})
	t.Run("a crowd", func(t *testing.T) {
		m, random := newMachine(t, 8), rand.New(rand.NewPCG(1, 2))
		var crowd []holder
		want := map[string][]int{}
		for i := range 24 {
			name, count := fmt.Sprint("test", i), 1+random.IntN(3)
			visible := strings.Trim(strings.ReplaceAll(fmt.Sprint(random.Perm(8)[:count+random.IntN(6)]), " ", ","), "[]")
			want[name] = []int{count}
			env := []string{"TEST_TARGET=" + name, "CUDA_VISIBLE_DEVICES=" + visible}
			crowd = append(crowd, start(t, m.command(env, p.withGPUs, fmt.Sprint("--gpus=", count), p.plain)))
		}
		for _, each := range crowd {
			each.end()
		}
		used := m.usage(t)
		harness.ExpectEqual(t, "runs", used.Runs, want)
		harness.ExpectEqual(t, "overlaps", used.Overlaps, map[string]bool{})
	})
	t.Run("failures", func(t *testing.T) {
		m := newMachine(t, 2)
		for _, c := range []struct {
			env, words []string
			want       string
		}{
			{[]string{"CARDS=0"}, []string{"--gpus=2", p.plain}, "needs 2 GPUs, and this machine has 0."},
			{nil, []string{"--gpus=3", p.plain}, "needs 3 GPUs, and this machine has 2."},
			{[]string{"CUDA_VISIBLE_DEVICES="}, []string{p.plain}, "needs 1 GPU, and this machine has 0 with CUDA_VISIBLE_DEVICES=."},
			{[]string{"LD_LIBRARY_PATH="}, []string{"--gpus=1000", p.plain}, "needs 1000 GPUs, and this machine has "},
			{nil, []string{"--gpus=two", p.plain}, `RULES_FATBIN_GPUS is "two". Give a number from 0`},
			{nil, []string{"--tests_per_gpu=0", p.plain}, `RULES_FATBIN_TESTS_PER_GPU is "0". Give a number from 1`},
			{nil, []string{"--gpus", "2", p.plain}, "cannot understand --gpus; usage:"},
			{nil, nil, "usage:"},
			{nil, []string{"/no/such/test"}, "cannot run /no/such/test: No such file"},
		} {
			output, exitCode := harness.Execute(t, m.command(c.env, append([]string{p.withGPUs}, c.words...)...))
			harness.ExpectText(t, output, c.want)
			harness.ExpectEqual(t, c.want+": exit status", exitCode, 1)
		}
	})
}
