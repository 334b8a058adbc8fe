package action

import (
	"errors"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func TestScanLinesGivesTheStartOfEveryLine(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	lengths := []int{0, 1, 80, scannedLength - 1, scannedLength, scannedLength + 1, 2 * scannedLength}
	for round := range 100 {
		var lines, want, got []string
		for i := range 1 + random.IntN(6) {
			line := strings.Repeat(string(rune('a'+i)), lengths[random.IntN(len(lengths))])
			lines, want = append(lines, line), append(want, line[:min(len(line), scannedLength)])
		}
		text := strings.Join(lines, "\n")
		if lines[len(lines)-1] == "" || random.IntN(2) == 0 {
			text += "\n"
		}
		err := ScanLines(strings.NewReader(text), func(start []byte) { got = append(got, string(start)) })
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("round %d: %d lines for %d, error %v", round, len(got), len(want), err)
		}
	}
}

func TestScanLinesHoldsNeitherTheTextNorALongLine(t *testing.T) {
	text := strings.NewReader(strings.Repeat("short\n", 1<<20) + strings.Repeat("0, ", 8<<20))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := ScanLines(text, func([]byte) {})
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; err != nil || text.Len() > 0 || allocated > 1<<20 {
		t.Errorf("allocated %d bytes, left %d unread, error %v", allocated, text.Len(), err)
	}
}

func TestScanLinesReportsAFailedRead(t *testing.T) {
	broken := errors.New("broken")
	if err := ScanLines(io.MultiReader(strings.NewReader("a\n"), iotest.ErrReader(broken)), func([]byte) {}); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}
