package gpus

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

// A machine is a stand-in driver with some cards, and a log of their use.
type machine struct {
	dir string
	env []string
}

func newMachine(t *testing.T, cards int) machine {
	t.Helper()
	dir := t.TempDir()
	harness.Exec(t, "testdata/gpus", "gcc", "-shared", "-fPIC", "driver.c", "-o", filepath.Join(dir, "libcuda.so.1"))
	return machine{dir: dir, env: []string{
		"LD_LIBRARY_PATH=" + dir, "CARD_LOG=" + filepath.Join(dir, "log"),
		fmt.Sprint("CARDS=", cards), fmt.Sprintf("MACHINE_ID=%x", rand.Uint32()),
	}}
}

// usage is what the log shows.
type usage struct {
	// Runs has, for each test, the number of cards that it saw in each run.
	Runs map[string][]int
	// Overlaps has each pair of tests that were on one card at once.
	Overlaps map[string]bool
	// MostOnACard and MostBusy count the tests on one card, and the cards in use, at the worst moment.
	MostOnACard, MostBusy int
}

func (m machine) usage(t *testing.T) usage {
	t.Helper()
	u := usage{Runs: map[string][]int{}, Overlaps: map[string]bool{}}
	users := map[string]map[string]int{}
	for line := range strings.Lines(harness.ReadFile(t, m.dir, "log")) {
		words := strings.Fields(line)
		starts, test, cards := words[0] == "+", words[1], words[2:]
		if starts {
			u.Runs[test] = append(u.Runs[test], len(cards))
		}
		for _, card := range cards {
			if !starts {
				if users[card][test]--; users[card][test] == 0 {
					delete(users[card], test)
				}
				if len(users[card]) == 0 {
					delete(users, card)
				}
				continue
			}
			if users[card] == nil {
				users[card] = map[string]int{}
			}
			onCard := 1
			for other, count := range users[card] {
				u.Overlaps[min(test, other)+" "+max(test, other)] = true
				onCard += count
			}
			users[card][test]++
			u.MostOnACard, u.MostBusy = max(u.MostOnACard, onCard), max(u.MostBusy, len(users))
		}
	}
	return u
}
