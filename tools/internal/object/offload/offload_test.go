package offload

import (
	"bytes"
	"encoding/binary"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func container(t *testing.T, kind uint16, triple, arch string) []byte {
	t.Helper()
	const entryAt, offsetsAt, textAt, imageAt, size = 32, 72, 104, 160, 168
	text := "triple\x00arch\x00" + triple + "\x00" + arch + "\x00"
	var out bytes.Buffer
	for _, part := range []any{
		header{[4]byte([]byte(magic)), 1, size, entryAt, offsetsAt - entryAt},
		entry{Kind: kind, StringsOffset: offsetsAt, StringCount: 2, ImageOffset: imageAt, ImageSize: size - imageAt},
		[]uint64{textAt, textAt + 12, textAt + 7, textAt + 13 + uint64(len(triple))},
		[]byte(text), make([]byte, size-textAt-len(text)),
	} {
		if err := binary.Write(&out, binary.LittleEndian, part); err != nil {
			t.Fatal(err)
		}
	}
	return out.Bytes()
}

func readBytes(section []byte) ([]Image, error) {
	return Read(io.NewSectionReader(bytes.NewReader(section), 0, int64(len(section))))
}

func TestRead(t *testing.T) {
	const nvidia = "nvptx64-nvidia-cuda"
	section := bytes.Join([][]byte{container(t, cubin, nvidia, "sm_80"), container(t, object, "amdgcn-amd-amdhsa", "gfx90a"), container(t, bitcode, nvidia, "sm_90")}, nil)
	got, err := readBytes(section)
	if diff := cmp.Diff([]Image{{"sm_80", false, 160, 8}, {"sm_90", true, 496, 8}}, got); err != nil || diff != "" {
		t.Fatalf("%v\n%s", err, diff)
	}

	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		damaged := bytes.Clone(section)
		damaged[random.IntN(len(damaged))] = byte(random.Uint32())
		images, _ := readBytes(damaged)
		for _, image := range images {
			if image.Offset < 0 || image.Size < 0 || image.Offset+image.Size > int64(len(damaged)) {
				t.Fatalf("%+v is outside the section", image)
			}
		}
	}
}
