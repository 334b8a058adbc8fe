package fatbin

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"io"
	"strings"
)

// OriginSection is where the rules say what each fatbin was made from. Nothing loads it, and strip keeps it.
//
// Each record ends in a NUL, and has a checksum and the size of the fatbin, then the target and the source, with tabs between.
// A checksum needs no relocation, so it holds in an object and in whatever any linker makes of that.
const OriginSection = ".fatbin_origins"

// An Origin says what the rules made a fatbin from. It is empty for other tools' fatbins.
type Origin struct {
	Target string
	Source string // Empty for the result of a device link.
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func originKey(checksum uint32, size uint64) string { return fmt.Sprintf("%08x-%d", checksum, size) }

// Record returns the entry of OriginSection for a fatbin.
func (o Origin) Record(fatbin io.Reader) (string, error) {
	checksum := crc32.New(castagnoli)
	size, err := io.Copy(checksum, fatbin)
	return originKey(checksum.Sum32(), uint64(size)) + "\t" + o.Target + "\t" + o.Source + "\x00", err
}

// readOrigins names the fatbins of a host file, which starts at the given offset of the whole.
func (f *elfFile) readOrigins(fatbins []Fatbin, start uint64) error {
	section, found := f.find(OriginSection)
	if !found {
		return nil
	}
	records, err := f.contents(section, "section "+OriginSection)
	if err != nil {
		return err
	}
	origins := map[string][]Origin{}
	for record := range bytes.SplitSeq(records, []byte{0}) {
		if fields := strings.Split(string(record), "\t"); len(fields) >= 3 {
			origins[fields[0]] = append(origins[fields[0]], Origin{fields[1], fields[2]})
		}
	}
	for i, fatbin := range fatbins {
		if len(fatbin.Images) == 0 {
			continue // It cannot be told from a placeholder.
		}
		// Fatbins with the same bytes take their names in turn.
		key := originKey(crc32.Checksum(f.data[fatbin.Offset-start:][:fatbin.Size], castagnoli), fatbin.Size)
		if named := origins[key]; len(named) > 0 {
			fatbins[i].Origin, origins[key] = named[0], named[1:]
		}
	}
	return nil
}
