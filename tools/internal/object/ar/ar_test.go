package ar

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

type plainMember struct {
	Name, Data string
	Symbols    []string
}

func randomArchive(t *testing.T, random *rand.Rand) ([]plainMember, []byte) {
	var plain []plainMember
	var members []Member
	for i := range 1 + random.IntN(4) {
		// Names repeat, as they do when two libraries are merged.
		member := plainMember{Name: strings.Repeat("n", 1+random.IntN(20)) + ".o", Data: strings.Repeat("d", random.IntN(9))}
		for j := range 1 + random.IntN(3) {
			member.Symbols = append(member.Symbols, fmt.Sprintf("symbol %d %d", i, j))
		}
		plain = append(plain, member)
		members = append(members, Member{member.Name, io.NewSectionReader(strings.NewReader(member.Data), 0, int64(len(member.Data))), member.Symbols})
	}
	var archive bytes.Buffer
	if err := Write(&archive, members); err != nil {
		t.Fatal(err)
	}
	return plain, archive.Bytes()
}

func read(archive []byte) ([]plainMember, error) {
	members, err := Read(bytes.NewReader(archive), int64(len(archive)))
	var plain []plainMember
	for _, member := range members {
		data, readErr := io.ReadAll(member.Data)
		err = errors.Join(err, readErr)
		plain = append(plain, plainMember{member.Name, string(data), member.Symbols})
	}
	return plain, err
}

func TestRoundTrip(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		want, archive := randomArchive(t, random)
		got, err := read(archive)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Fatalf("%v\n%s", err, diff)
		}
	}
}

func TestTruncationIsNoticed(t *testing.T) {
	_, archive := randomArchive(t, rand.New(rand.NewPCG(5, 6)))
	// The magic alone is an empty archive, and the last byte may be padding.
	for size := len(Magic) + 1; size < len(archive)-1; size++ {
		if _, err := read(archive[:size]); err == nil || !strings.Contains(err.Error(), "truncated") {
			t.Errorf("cut to %d of %d bytes: %v", size, len(archive), err)
		}
	}
}

func TestDamageNeverYieldsMoreThanTheFile(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 5000 {
		_, archive := randomArchive(t, random)
		archive[random.IntN(len(archive))] = []byte{0, 0xff, '9', '-', '/', ' '}[random.IntN(6)]
		members, _ := read(archive)
		total := 0
		for _, member := range members {
			total += len(member.Data)
		}
		if total > len(archive) {
			t.Fatalf("%d bytes of members from %q", total, archive)
		}
	}
}

func TestOtherFiles(t *testing.T) {
	if _, err := read([]byte("\x7fELF")); !errors.Is(err, ErrNotArchive) {
		t.Errorf("an object: %v", err)
	}
	if _, err := read([]byte(ThinMagic)); err == nil || !strings.Contains(err.Error(), "thin") {
		t.Errorf("a thin archive: %v", err)
	}
}
